/* Descriptors to send with a fuzzed message, and a count that shows whether their receiver has closed them.
 */
#ifndef RW_TESTS_FUZZ_DESCRIPTORS_H
#define RW_TESTS_FUZZ_DESCRIPTORS_H

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define REQUIRE(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: not %s\n", __LINE__, #holds), abort()))

enum descriptor_kind {
    SEGMENT,
    UNSEALED,
    MISNAMED,
    TOO_LARGE,
    PIPE,
    SOCKET,
    DESCRIPTOR_KINDS,
};

enum {
    MAX_SENT_DESCRIPTORS = 3,
    PATIENCE_MS = 20000,
};

static inline int make_descriptor(enum descriptor_kind kind)
{
    int ends[2];
    if (kind == PIPE || kind == SOCKET) {
        REQUIRE((kind == PIPE ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) == 0);
        close(ends[1]);
        return ends[0];
    }
    int fd = memfd_create(kind == MISNAMED ? "other" : "rankwatch-rank0-of1.segment", MFD_ALLOW_SEALING);
    REQUIRE(ftruncate(fd, (16 << 20) + (kind == TOO_LARGE)) == 0);
    REQUIRE(fcntl(fd, F_ADD_SEALS, F_SEAL_GROW | (kind == UNSEALED ? 0 : F_SEAL_SHRINK)) == 0);
    return fd;
}

/* Each of `kinds` is any byte. The receiver may have hung up. */
static inline void send_with_descriptors(int socket, const void *bytes, size_t length, const uint8_t *kinds,
                                         size_t count)
{
    int fds[MAX_SENT_DESCRIPTORS];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fds)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, length}, .msg_iovlen = 1};
    for (size_t index = 0; index < count; index++)
        fds[index] = make_descriptor(kinds[index] % DESCRIPTOR_KINDS);
    if (count > 0) {
        message.msg_control = control;
        message.msg_controllen = CMSG_SPACE(count * sizeof *fds);
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        *rights = (struct cmsghdr){CMSG_LEN(count * sizeof *fds), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), fds, count * sizeof *fds);
    }
    sendmsg(socket, &message, MSG_NOSIGNAL);
    for (size_t index = 0; index < count; index++)
        close(fds[index]);
}

/* The lowest free number is always taken, so one that is left open is among the first. */
static inline int count_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 48; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

/* Another thread may still be closing some. */
static inline void await_descriptors(int count)
{
    for (int looks = 0; count_descriptors() > count; looks++) {
        REQUIRE(looks < 10 * PATIENCE_MS);
        usleep(100);
    }
}

#endif
