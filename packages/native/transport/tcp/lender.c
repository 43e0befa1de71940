#include "transport/tcp/lender.h"

#include "transport/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 256 << 10
};

void rw_lender_close(struct rw_lender *lender)
{
    rw_close(&lender->pipe[0]);
    rw_close(&lender->pipe[1]);
    lender->held_bytes = 0;
}

void rw_lender_forget(struct rw_lender *lender, int socket)
{
    if (lender->held_bytes > 0 && lender->socket == socket)
        rw_lender_close(lender);
}

static void fill_pipe(struct rw_lender *lender, int socket, const struct iovec *parts, int part_count)
{
    bool has_pipe = lender->pipe[0] >= 0 || (pipe2(lender->pipe, O_NONBLOCK | O_CLOEXEC) == 0 &&
                                             fcntl(lender->pipe[1], F_SETPIPE_SZ, PIPE_BYTES) > 0);
    ssize_t lent = has_pipe ? vmsplice(lender->pipe[1], parts, (size_t)part_count, SPLICE_F_NONBLOCK) : -1;
    lender->is_refused = lent <= 0;
    lender->held_bytes = lent > 0 ? (size_t)lent : 0;
    lender->socket = socket;
}

/* splice has no MSG_NOSIGNAL, and a peer that has gone must not kill this rank. */
static ssize_t splice_quietly(const struct rw_lender *lender)
{
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    ssize_t sent = splice(lender->pipe[0], NULL, lender->socket, NULL, lender->held_bytes, SPLICE_F_NONBLOCK);
    int code = errno;
    /* A call that sent some bytes before it failed returns their number, and has raised the signal too. */
    if (sent < 0 ? code == EPIPE : (size_t)sent < lender->held_bytes)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = code;
    return sent;
}

ssize_t rw_lender_send(struct rw_lender *lender, int socket, const struct iovec *parts, int part_count)
{
    if (lender->held_bytes == 0 && !lender->is_refused)
        fill_pipe(lender, socket, parts, part_count);
    if (lender->held_bytes > 0 && lender->socket == socket) {
        ssize_t sent = splice_quietly(lender);
        lender->held_bytes -= sent > 0 ? (size_t)sent : 0;
        if (sent >= 0 || (errno != EPERM && errno != ENOSYS && errno != EINVAL))
            return sent;
        rw_lender_close(lender);
        lender->is_refused = true;
    }
    return sendmsg(socket,
                   &(struct msghdr){.msg_iov = (struct iovec *)parts, .msg_iovlen = (size_t)part_count},
                   MSG_NOSIGNAL);
}
