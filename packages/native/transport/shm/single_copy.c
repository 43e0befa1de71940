#include "transport/shm/single_copy.h"

#include <errno.h>

bool rw_single_copy_read(pid_t peer, uint64_t address, struct iovec into)
{
    struct iovec remote = {(void *)(uintptr_t)address, into.iov_len};
    return process_vm_readv(peer, &into, 1, &remote, 1, 0) == (ssize_t)into.iov_len;
}

bool rw_single_copy_write(pid_t peer, uint64_t address, struct iovec from)
{
    struct iovec remote = {(void *)(uintptr_t)address, from.iov_len};
    return process_vm_writev(peer, &from, 1, &remote, 1, 0) == (ssize_t)from.iov_len;
}

/* The kernel checks permission before the address. */
bool rw_single_copy_is_allowed(pid_t peer)
{
    char byte;
    return peer > 0 && !rw_single_copy_read(peer, 0, (struct iovec){&byte, 1}) && errno == EFAULT;
}
