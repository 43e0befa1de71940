/* Messages that lie in several pieces. */
#ifndef RW_TRANSPORT_PARTS_H
#define RW_TRANSPORT_PARTS_H

#include <stddef.h>
#include <string.h>
#include <sys/uio.h>

/* memcpy, without the call for the lengths at which the call would be most of the cost. */
static inline void rw_copy(void *to, const void *from, size_t bytes)
{
    if (bytes >= 8 && bytes <= 16) {
        memcpy(to, from, 8);
        memcpy((char *)to + bytes - 8, (const char *)from + bytes - 8, 8);
    } else if (bytes > 0) {
        memcpy(to, from, bytes);
    }
}

static inline void rw_parts_gather(unsigned char *to, const struct iovec *parts, int part_count)
{
    for (int index = 0; index < part_count; index++) {
        rw_copy(to, parts[index].iov_base, parts[index].iov_len);
        to += parts[index].iov_len;
    }
}

/* Describes `bytes` bytes from `offset` on, and returns how many parts that took. `slice` may be `parts`. */
static inline int rw_parts_slice(const struct iovec *parts, int part_count, size_t offset, size_t bytes,
                                 struct iovec *slice)
{
    int count = 0;
    for (int index = 0; index < part_count && bytes > 0; index++) {
        struct iovec part = parts[index];
        if (offset >= part.iov_len) {
            offset -= part.iov_len;
            continue;
        }
        size_t length = part.iov_len - offset < bytes ? part.iov_len - offset : bytes;
        slice[count++] = (struct iovec){(char *)part.iov_base + offset, length};
        bytes -= length;
        offset = 0;
    }
    return count;
}

#endif
