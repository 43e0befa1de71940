/*
 * Handshakes over stream sockets, for the transports that listen on one. A caller gets a few seconds to give
 * one hello, and nothing is allocated for it but a small record until that hello has been accepted.
 */
#ifndef RW_TRANSPORT_SWITCHBOARD_H
#define RW_TRANSPORT_SWITCHBOARD_H

#include "transport/transport.h"

#include <sys/socket.h>

struct rw_call;

struct rw_switchboard {
    struct rw_transport *transport;
    /*
     * Makes a link of a socket, which it then owns. `attachment` is the descriptor that went with the
     * request, or -1, and stays the switchboard's. Returns NULL and sets errno if it cannot.
     */
    struct rw_link *(*adopt)(struct rw_transport *transport, int socket, int attachment, bool is_dialer);
    int listener;
    int epoll;
    struct rw_call *calls;
    uint32_t caller_count;
};

/* The caller has set the first two fields. Returns false and sets errno on failure; close it all the same. */
bool rw_switchboard_listen(struct rw_switchboard *board, int listener);
void rw_switchboard_close(struct rw_switchboard *board);

/* Takes over both descriptors. A socket of -1 fails the attempt with errno. */
void rw_switchboard_dial(struct rw_switchboard *board, struct rw_endpoint *endpoint, int socket,
                         int attachment, const struct rw_place *place);
void rw_switchboard_abandon(struct rw_switchboard *board, struct rw_endpoint *endpoint);
void rw_switchboard_tend(struct rw_switchboard *board);

#endif
