/*
 * All that the first stage takes from a C library. It names no library and no version, and each reference is
 * weak, so it loads under any libc, or none. It acts only under glibc. The Makefile puts this before each
 * file.
 */
#ifndef RW_PROBE_PRELOAD_LIBC_H
#define RW_PROBE_PRELOAD_LIBC_H

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *gnu_get_libc_version(void);
/* What glibc has in place of dlopen, before 2.34, in a program that does not link libdl. */
void *__libc_dlopen_mode(const char *path, int mode);

#pragma weak __errno_location
#pragma weak __libc_dlopen_mode
#pragma weak dl_iterate_phdr
#pragma weak dlerror
#pragma weak dlopen
#pragma weak environ
#pragma weak execvpe
#pragma weak gnu_get_libc_version
#pragma weak memcpy
#pragma weak memset
#pragma weak putenv
#pragma weak readlink
#pragma weak strcmp
#pragma weak strcspn
#pragma weak strlen
#pragma weak strncmp
#pragma weak strrchr
#pragma weak strstr
#pragma weak syscall

#endif
