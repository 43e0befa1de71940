/* Handshakes over the fabric itself, so that a peer is reachable only if the fabric reaches it. */
#ifndef RW_TRANSPORT_OFI_HELLOS_H
#define RW_TRANSPORT_OFI_HELLOS_H

#include "transport/ofi/state.h"

#ifdef RW_HAS_OFI

void rw_ofi_dial(struct rw_transport *transport, struct rw_endpoint *endpoint,
                 const struct rw_listen_address *listen_address);
void rw_ofi_abandon(struct rw_transport *transport, struct rw_endpoint *endpoint);
void rw_ofi_send_hellos(struct rw_ofi *ofi);
void rw_ofi_take_hello(struct rw_ofi *ofi, const struct rw_packet *packet);

#endif
#endif
