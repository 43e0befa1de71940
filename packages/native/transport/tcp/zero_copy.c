#include "transport/tcp/zero_copy.h"

#include "transport/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 256 << 10
};

void rw_zero_copy_close(struct rw_zero_copy *zero_copy)
{
    rw_close(&zero_copy->pipe[0]);
    rw_close(&zero_copy->pipe[1]);
    zero_copy->held_bytes = 0;
}

void rw_zero_copy_forget(struct rw_zero_copy *zero_copy, int socket)
{
    if (zero_copy->held_bytes > 0 && zero_copy->socket == socket)
        rw_zero_copy_close(zero_copy);
}

static void fill_pipe(struct rw_zero_copy *zero_copy, int socket, const struct iovec *parts, int part_count)
{
    bool has_pipe = zero_copy->pipe[0] >= 0 || (pipe2(zero_copy->pipe, O_NONBLOCK | O_CLOEXEC) == 0 &&
                                                fcntl(zero_copy->pipe[1], F_SETPIPE_SZ, PIPE_BYTES) > 0);
    ssize_t spliced =
        has_pipe ? vmsplice(zero_copy->pipe[1], parts, (size_t)part_count, SPLICE_F_NONBLOCK) : -1;
    zero_copy->is_refused = spliced <= 0;
    zero_copy->held_bytes = spliced > 0 ? (size_t)spliced : 0;
    zero_copy->socket = socket;
}

/* splice has no MSG_NOSIGNAL, and a peer that has gone must not kill this rank. */
static ssize_t splice_quietly(const struct rw_zero_copy *zero_copy)
{
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    ssize_t sent =
        splice(zero_copy->pipe[0], NULL, zero_copy->socket, NULL, zero_copy->held_bytes, SPLICE_F_NONBLOCK);
    int code = errno;
    /* A call that sent some bytes before it failed returns their number, and has raised the signal too. */
    if (sent < 0 ? code == EPIPE : (size_t)sent < zero_copy->held_bytes)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = code;
    return sent;
}

ssize_t rw_zero_copy_send(struct rw_zero_copy *zero_copy, int socket, const struct iovec *parts,
                          int part_count)
{
    if (zero_copy->held_bytes == 0 && !zero_copy->is_refused)
        fill_pipe(zero_copy, socket, parts, part_count);
    if (zero_copy->held_bytes > 0 && zero_copy->socket == socket) {
        ssize_t sent = splice_quietly(zero_copy);
        zero_copy->held_bytes -= sent > 0 ? (size_t)sent : 0;
        if (sent >= 0 || (errno != EPERM && errno != ENOSYS && errno != EINVAL))
            return sent;
        rw_zero_copy_close(zero_copy);
        zero_copy->is_refused = true;
    }
    return sendmsg(socket,
                   &(struct msghdr){.msg_iov = (struct iovec *)parts, .msg_iovlen = (size_t)part_count},
                   MSG_NOSIGNAL);
}
