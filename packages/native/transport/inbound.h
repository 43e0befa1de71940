/*
 * The receiving side of an endpoint. A transport announces each frame, puts its payload where it is told to,
 * and then ends the frame. Nothing in a frame is trusted. After either call the link may have been closed.
 */
#ifndef RW_TRANSPORT_INBOUND_H
#define RW_TRANSPORT_INBOUND_H

#include "transport/parts.h"
#include "transport/state.h"

/* Returns room for the payload, or NULL if the frame has ended the endpoint. */
unsigned char *rw_inbound_begin(struct rw_endpoint *endpoint, const struct rw_frame *frame);
void rw_inbound_end(struct rw_endpoint *endpoint, const struct rw_frame *frame);

/* For a frame whose payload is all there. */
void rw_inbound_deliver(struct rw_endpoint *endpoint, const struct rw_frame *frame, const void *payload);

#endif
