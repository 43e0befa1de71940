/* Where a rank puts its segment. apps/agent/src/segments/folder.ts is the other side. */
#ifndef RW_PROBE_FOLDER_H
#define RW_PROBE_FOLDER_H

#include <stdbool.h>
#include <stddef.h>

/* Names this host's folder of the run, inside `directory`. False where the process is in no run. */
bool rw_folder_find(const char *directory, char *name, size_t name_bytes);

/* Where Yama allows only ancestors to trace, lets the folder's agent take this process's stacks. */
void rw_folder_allow_ptrace(const char *directory, const char *name);

#endif
