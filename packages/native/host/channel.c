#include "host/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* A message is whole before it is sent, so only a peer that has failed stops in the middle of one. */
    REST_WITHIN_MS = 5000,
};

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int32_t[2]))];
};

static bool await(int channel, short event, int timeout_ms)
{
    int count;
    do
        count = poll(&(struct pollfd){channel, event, 0}, 1, timeout_ms);
    while (count < 0 && errno == EINTR);
    return count > 0;
}

bool rw_channel_pair(int32_t *ends)
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}

bool rw_channel_send(int channel, const struct rw_message *message, const void *body)
{
    union control control = {0};
    size_t fd_bytes = message->fds[0] < 0 ? 0 : (message->fds[1] < 0 ? 1 : 2) * sizeof(int32_t);
    struct iovec parts[] = {{(void *)message, sizeof *message}, {(void *)body, (size_t)message->body_bytes}};
    struct msghdr header = {.msg_iov = parts, .msg_iovlen = 2};
    if (fd_bytes > 0) {
        header.msg_control = &control;
        header.msg_controllen = CMSG_SPACE(fd_bytes);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(fd_bytes);
        memcpy(CMSG_DATA(&control.header), message->fds, fd_bytes);
    }
    return sendmsg(channel, &header, MSG_NOSIGNAL) == (ssize_t)(sizeof *message) + message->body_bytes;
}

void rw_message_close_fds(struct rw_message *message)
{
    for (int index = 0; index < 2; index++) {
        if (message->fds[index] >= 0)
            close(message->fds[index]);
        message->fds[index] = -1;
    }
}

static bool receive_body(int channel, char *body, size_t bytes)
{
    while (bytes > 0) {
        ssize_t count = await(channel, POLLIN, REST_WITHIN_MS) ? read(channel, body, bytes) : -1;
        if (count <= 0)
            return false;
        body += count;
        bytes -= (size_t)count;
    }
    return true;
}

enum rw_received rw_channel_receive(int channel, struct rw_message *message, void *body, int32_t capacity,
                                    int timeout_ms)
{
    union control control = {0};
    struct msghdr header = {
        .msg_iov = &(struct iovec){message, sizeof *message},
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    if (!await(channel, POLLIN, timeout_ms))
        return RW_RECEIVED_NOTHING_YET;
    ssize_t count = recvmsg(channel, &header, MSG_CMSG_CLOEXEC);
    /* The numbers that were sent are the sender's. */
    message->fds[0] = -1;
    message->fds[1] = -1;
    if (count > 0 && header.msg_controllen > 0 && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(message->fds, CMSG_DATA(&control.header), control.header.cmsg_len - CMSG_LEN(0));
    if (count == sizeof *message && message->body_bytes >= 0 && message->body_bytes <= capacity &&
        receive_body(channel, body, (size_t)message->body_bytes))
        return RW_RECEIVED;
    rw_message_close_fds(message);
    return RW_RECEIVED_CLOSED;
}
