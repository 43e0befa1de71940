/*
 * Sends without a copy, by lending the kernel a buffer's own pages through a pipe. The kernel never says when
 * it has finished with them, so this is only for a buffer that stays untouched until the peer has released
 * it. All sockets share one pipe, since a user's pipes have a common budget.
 */
#ifndef RW_TRANSPORT_TCP_LENDER_H
#define RW_TRANSPORT_TCP_LENDER_H

#include <stdbool.h>
#include <sys/uio.h>

struct rw_lender {
    /* -1 until it is needed. */
    int pipe[2];
    /* Bytes in the pipe, and the socket that they are for. They are the next that the socket is to send. */
    size_t held_bytes;
    int socket;
    bool is_refused;
};

/* As sendmsg, to which it leaves the work while the pipe is another socket's, or where the kernel refuses. */
ssize_t rw_lender_send(struct rw_lender *lender, int socket, const struct iovec *parts, int part_count);

/* Empties the pipe if it holds bytes for a socket that is closing. */
void rw_lender_forget(struct rw_lender *lender, int socket);
void rw_lender_close(struct rw_lender *lender);

#endif
