/* TCP connections that a rank's libraries make and take. Those of the program itself are not the probe's
 * business. */
#undef _GNU_SOURCE
/* With _GNU_SOURCE, glibc declares the address parameters as unions. */
#define _DEFAULT_SOURCE

#include "probe/events.h"
#include "probe/layer.h"
#include "probe/thread.h"

#include <errno.h>
#include <netinet/in.h>

enum {
    MAX_DESCRIPTORS = 16384,
    /* hwloc tries these on loopback, in search of displays. */
    FIRST_DISPLAY_PORT = 6000,
    LAST_DISPLAY_PORT = 6009,
};

/* For each socket that is still connecting, the low bits of its event's number. */
static uint32_t attempts[MAX_DESCRIPTORS];

static bool is_tcp(int fd)
{
    int protocol = 0;
    socklen_t length = sizeof protocol;
    return getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &length) == 0 && protocol == IPPROTO_TCP;
}

static bool is_worth_noting(int fd, const struct sockaddr *address, socklen_t length)
{
    if (!rw_thread_is_for_library() || !address || length < sizeof(struct sockaddr_in) || !is_tcp(fd))
        return false;
    uint16_t port = ntohs(((const struct sockaddr_in *)address)->sin_port);
    bool is_whole = address->sa_family == AF_INET ||
                    (address->sa_family == AF_INET6 && length >= sizeof(struct sockaddr_in6));
    return is_whole && (port < FIRST_DISPLAY_PORT || port > LAST_DISPLAY_PORT);
}

static const char *name_end(int (*get_name)(int, struct sockaddr *, socklen_t *), int fd, char *text)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    get_name(fd, (struct sockaddr *)&address, &length);
    return rw_address_format((struct sockaddr *)&address, text) ? text : NULL;
}

static void note_outcome(uint64_t event, int code, const char *local_address)
{
    rw_event_amend(event, (struct rw_connection_note){.meaning = code == 0 ? RW_MEANS_CONNECTED
                                                                           : rw_event_meaning_of(code),
                                                      .status = code,
                                                      .detail = rw_event_cause_of(code),
                                                      .local_address = local_address});
}

RW_WRAPPER(int, connect, int fd, const struct sockaddr *addr, socklen_t len)
{
    int saved_errno = errno;
    char text[RW_ADDRESS_BYTES];
    uint64_t event = 0;
    if (is_worth_noting(fd, addr, len) && rw_address_format(addr, text))
        event = rw_event_record(
            (struct rw_connection_note){"tcp", "connect", RW_MEANS_PENDING, RW_NONE, .remote_address = text});
    errno = saved_errno;

    int result = next_connect(fd, addr, len);
    saved_errno = errno;
    if (event > 0)
        note_outcome(event, result == 0 ? 0 : saved_errno, name_end(getsockname, fd, text));
    if (rw_process_segment && fd >= 0 && fd < MAX_DESCRIPTORS)
        __atomic_store_n(&attempts[fd], result != 0 && saved_errno == EINPROGRESS ? (uint32_t)event : 0,
                         __ATOMIC_RELAXED);
    errno = saved_errno;
    return result;
}

/* Reading the error clears it, so the probe learns how an attempt ended only when the library does. */
RW_WRAPPER(int, getsockopt, int fd, int level, int optname, void *optval, socklen_t *optlen)
{
    int result = next_getsockopt(fd, level, optname, optval, optlen);
    if (result != 0 || level != SOL_SOCKET || optname != SO_ERROR || fd >= MAX_DESCRIPTORS ||
        *optlen != sizeof(int))
        return result;
    int saved_errno = errno;
    int code = *(const int *)optval;
    char text[RW_ADDRESS_BYTES];
    if (__atomic_load_n(&attempts[fd], __ATOMIC_RELAXED) > 0 &&
        (code != 0 || name_end(getpeername, fd, text)))
        note_outcome(__atomic_exchange_n(&attempts[fd], 0, __ATOMIC_RELAXED), code, NULL);
    errno = saved_errno;
    return result;
}

RW_WRAPPER(int, listen, int fd, int n)
{
    int result = next_listen(fd, n);
    int saved_errno = errno;
    char text[RW_ADDRESS_BYTES];
    if (result == 0 && rw_thread_is_for_library() && is_tcp(fd) && name_end(getsockname, fd, text))
        rw_address_publish(rw_process_segment, text);
    errno = saved_errno;
    return result;
}

static int note_accepted(int fd)
{
    int saved_errno = errno;
    char local[RW_ADDRESS_BYTES];
    char remote[RW_ADDRESS_BYTES];
    if (fd >= 0 && fd < MAX_DESCRIPTORS && rw_process_segment)
        __atomic_store_n(&attempts[fd], 0, __ATOMIC_RELAXED);
    if (fd >= 0 && rw_thread_is_for_library() && is_tcp(fd))
        rw_event_record((struct rw_connection_note){"tcp", "accept", RW_MEANS_ACCEPTED, RW_NONE,
                                                    .local_address = name_end(getsockname, fd, local),
                                                    .remote_address = name_end(getpeername, fd, remote)});
    errno = saved_errno;
    return fd;
}

RW_WRAPPER(int, accept, int fd, struct sockaddr *addr, socklen_t *addr_len)
{
    return note_accepted(next_accept(fd, addr, addr_len));
}

RW_WRAPPER(int, accept4, int fd, struct sockaddr *addr, socklen_t *addr_len, int flags)
{
    return note_accepted(next_accept4(fd, addr, addr_len, flags));
}

static const struct rw_hook HOOKS[] = {RW_HOOK(connect), RW_HOOK(getsockopt), RW_HOOK(listen),
                                       RW_HOOK(accept),  RW_HOOK(accept4),    {0}};
const struct rw_layer rw_layer_sockets = {RW_ANCHOR_LIBC, HOOKS};
const struct rw_layer rw_layer_old_sockets = {RW_ANCHOR_LIBPTHREAD, HOOKS};
