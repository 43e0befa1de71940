/*
 * Sends without a copy, by splicing a buffer's own pages into the socket through a pipe. The kernel never
 * says when it has finished with them, so this is only for a buffer that stays untouched until the peer has
 * released it. All sockets share one pipe, since a user's pipes have a common budget.
 */
#ifndef RW_TRANSPORT_TCP_ZERO_COPY_H
#define RW_TRANSPORT_TCP_ZERO_COPY_H

#include <stdbool.h>
#include <sys/uio.h>

struct rw_zero_copy {
    /* -1 until it is needed. */
    int pipe[2];
    /* Bytes in the pipe, and the socket that they are for. They are the next that the socket is to send. */
    size_t held_bytes;
    int socket;
    bool is_refused;
};

/* As sendmsg, to which it leaves the work while the pipe is another socket's, or where the kernel refuses. */
ssize_t rw_zero_copy_send(struct rw_zero_copy *zero_copy, int socket, const struct iovec *parts,
                          int part_count);

/* Empties the pipe if it holds bytes for a socket that is closing. */
void rw_zero_copy_forget(struct rw_zero_copy *zero_copy, int socket);
void rw_zero_copy_close(struct rw_zero_copy *zero_copy);

#endif
