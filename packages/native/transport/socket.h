/* Sockets, in the few ways in which the transports use them. */
#ifndef RW_TRANSPORT_SOCKET_H
#define RW_TRANSPORT_SOCKET_H

#include "transport/transport.h"

#include <sys/socket.h>

/* Does nothing with -1, sets the descriptor to it, and leaves errno alone. */
void rw_close(int *descriptor);

/* Binds the socket, and fills in the address that it got. */
bool rw_socket_bind(int socket, const void *address, socklen_t length,
                    struct rw_listen_address *listen_address);

void rw_socket_describe(const struct sockaddr_storage *address, socklen_t length, char *text,
                        size_t text_bytes);
/* `remote` is where the socket leads. */
struct rw_ends rw_socket_ends(int socket, const struct sockaddr_storage *remote, socklen_t remote_length);

/* Sends all of it or fails. `attachment` is a descriptor to pass along, or -1. */
bool rw_socket_send(int socket, const void *bytes, size_t length, int attachment);
/* As recv. A descriptor that comes along replaces `attachment`. */
ssize_t rw_socket_receive(int socket, void *bytes, size_t length, int *attachment);

#endif
