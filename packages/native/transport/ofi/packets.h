/* The packets' buffers, and reading the provider's completion queue. */
#ifndef RW_TRANSPORT_OFI_PACKETS_H
#define RW_TRANSPORT_OFI_PACKETS_H

#include "transport/ofi/state.h"

#ifdef RW_HAS_OFI

bool rw_ofi_packets_open(struct rw_ofi *ofi);
int rw_ofi_poll(struct rw_transport *transport);
/* Delivers the early frames whose turn has come, and drops those of links that have closed. */
void rw_ofi_revisit_early(struct rw_ofi *ofi);

#endif
#endif
