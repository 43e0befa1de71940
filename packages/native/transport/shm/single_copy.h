/* Copies between two processes' own buffers. Yama, seccomp or a container may forbid it, at any time. */
#ifndef RW_TRANSPORT_SHM_SINGLE_COPY_H
#define RW_TRANSPORT_SHM_SINGLE_COPY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

bool rw_single_copy_is_allowed(pid_t peer);
bool rw_single_copy_read(pid_t peer, uint64_t address, struct iovec into);
bool rw_single_copy_write(pid_t peer, uint64_t address, struct iovec from);

#endif
