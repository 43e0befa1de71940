/*
 * Handshakes over stream sockets, for the transports that listen on one. An incoming connection gets a few
 * seconds to give one hello, and nothing is allocated for it but a small record until that hello has been
 * accepted.
 */
#ifndef RW_TRANSPORT_CONNECTION_MANAGER_H
#define RW_TRANSPORT_CONNECTION_MANAGER_H

#include "transport/transport.h"

#include <sys/socket.h>

struct rw_handshake;

struct rw_connection_manager {
    struct rw_transport *transport;
    /*
     * Makes a link of a socket, which it then owns. `attachment` is the descriptor that went with the
     * request, or -1, and stays the manager's. Returns NULL and sets errno if it cannot.
     */
    struct rw_link *(*adopt)(struct rw_transport *transport, int socket, int attachment, bool is_dialer);
    int listener;
    int epoll;
    struct rw_handshake *handshakes;
    uint32_t incoming_count;
};

/* The caller has set the first two fields. Returns false and sets errno on failure; close it all the same. */
bool rw_connection_manager_listen(struct rw_connection_manager *manager, int listener);
void rw_connection_manager_close(struct rw_connection_manager *manager);

/* Takes over both descriptors. A socket of -1 fails the attempt with errno. */
void rw_connection_manager_dial(struct rw_connection_manager *manager, struct rw_endpoint *endpoint,
                                int socket, int attachment, const struct rw_listen_address *listen_address);
void rw_connection_manager_abandon(struct rw_connection_manager *manager, struct rw_endpoint *endpoint);
void rw_connection_manager_poll(struct rw_connection_manager *manager);

#endif
