/* Messages that lie in several pieces. */
#ifndef RW_TRANSPORT_PARTS_H
#define RW_TRANSPORT_PARTS_H

#include "transport/processor.h"

#include <stddef.h>
#include <string.h>
#include <sys/uio.h>

enum {
    RW_SMALL_COPY_BYTES = 64
};

/* The first and the last `piece` bytes, which may overlap. */
RW_ALWAYS_INLINE void rw_copy_ends(void *to, const void *from, size_t bytes, size_t piece)
{
    memcpy(to, from, piece);
    memcpy((char *)to + bytes - piece, (const char *)from + bytes - piece, piece);
}

/* Up to RW_SMALL_COPY_BYTES, where a call would be most of the cost. */
RW_ALWAYS_INLINE void rw_copy_small(void *to, const void *from, size_t bytes)
{
    if (bytes >= 8 && bytes <= 16)
        rw_copy_ends(to, from, bytes, 8);
    else if (bytes > 32)
        rw_copy_ends(to, from, bytes, 32);
    else if (bytes > 16)
        rw_copy_ends(to, from, bytes, 16);
    else if (bytes >= 4)
        rw_copy_ends(to, from, bytes, 4);
    else if (bytes >= 2)
        rw_copy_ends(to, from, bytes, 2);
    else if (bytes == 1)
        memcpy(to, from, 1);
}

RW_ALWAYS_INLINE void rw_copy(void *to, const void *from, size_t bytes)
{
    if (bytes <= RW_SMALL_COPY_BYTES)
        rw_copy_small(to, from, bytes);
    else
        memcpy(to, from, bytes);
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
