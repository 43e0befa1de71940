/*
 * Large messages wait at the sender until they are matched, and then go straight into the receiver's buffer.
 * Where processes can copy from each other, the receiver reads the first half while the sender writes the
 * second.
 */
#ifndef RW_TRANSPORT_RENDEZVOUS_H
#define RW_TRANSPORT_RENDEZVOUS_H

#include "transport/state.h"

/* The receive has matched the offer. */
void rw_rendezvous_accept(struct rw_transfer *receive, const struct rw_frame *offer,
                          const struct rw_body *body);

/* Where a DATA frame's payload belongs. NULL if nobody asked for it. */
unsigned char *rw_rendezvous_place(struct rw_endpoint *endpoint, const struct rw_frame *data);

/* Acts on a REQUEST, DATA, WRITTEN or RELEASE. Returns false if it fits no transfer. */
bool rw_rendezvous_handle(struct rw_endpoint *endpoint, const struct rw_frame *frame);

/* All the bytes that the receive asked for are in its buffer. */
void rw_rendezvous_received(struct rw_transfer *receive);

#endif
