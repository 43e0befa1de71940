#include "transport/socket.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

void rw_close(int *descriptor)
{
    int saved_errno = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = saved_errno;
}

bool rw_socket_bind(int socket, const void *address, socklen_t length,
                    struct rw_listen_address *listen_address)
{
    struct sockaddr_storage bound;
    socklen_t bound_length = sizeof bound;
    if (bind(socket, address, length) != 0 ||
        getsockname(socket, (struct sockaddr *)&bound, &bound_length) != 0)
        return false;
    listen_address->length = (uint16_t)bound_length;
    memcpy(listen_address->bytes, &bound, bound_length);
    return true;
}

void rw_socket_describe(const struct sockaddr_storage *address, socklen_t length, char *text,
                        size_t text_bytes)
{
    char host[INET6_ADDRSTRLEN];
    char port[8];
    int name_length = (int)length - (int)offsetof(struct sockaddr_un, sun_path) - 1;
    if (address->ss_family == AF_UNIX && name_length > 0)
        snprintf(text, text_bytes, "@%.*s", name_length, ((const struct sockaddr_un *)address)->sun_path + 1);
    else if (address->ss_family != AF_UNIX &&
             getnameinfo((const struct sockaddr *)address, length, host, sizeof host, port, sizeof port,
                         NI_NUMERICHOST | NI_NUMERICSERV) == 0)
        snprintf(text, text_bytes, address->ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    else
        text[0] = '\0';
}

struct rw_ends rw_socket_ends(int socket, const struct sockaddr_storage *remote, socklen_t remote_length)
{
    struct rw_ends ends = {0};
    struct sockaddr_storage local = {0};
    socklen_t local_length = sizeof local;
    if (getsockname(socket, (struct sockaddr *)&local, &local_length) == 0)
        rw_socket_describe(&local, local_length, ends.local, sizeof ends.local);
    rw_socket_describe(remote, remote_length, ends.remote, sizeof ends.remote);
    return ends;
}

union one_descriptor {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

bool rw_socket_send(int socket, const void *bytes, size_t length, int attachment)
{
    union one_descriptor control = {.space = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, length}, .msg_iovlen = 1};
    if (attachment >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof attachment);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &attachment, sizeof attachment);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    errno = ENOBUFS;
    return sendmsg(socket, &message, MSG_NOSIGNAL) == (ssize_t)length;
}

ssize_t rw_socket_receive(int socket, void *bytes, size_t length, int *attachment)
{
    union one_descriptor control = {.space = {0}};
    /* Room for exactly one: the kernel closes any others. */
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, length},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    if (received >= 0 && control.header.cmsg_type == SCM_RIGHTS &&
        control.header.cmsg_len == CMSG_LEN(sizeof(int))) {
        rw_close(attachment);
        memcpy(attachment, CMSG_DATA(&control.header), sizeof *attachment);
    }
    return received;
}
