/*
 * The receiving side of an endpoint. A transport announces each frame, puts its payload where it is told to,
 * and then ends the frame. Nothing in a frame is trusted. After either call the link may have been closed.
 */
#ifndef RW_TRANSPORT_INBOUND_H
#define RW_TRANSPORT_INBOUND_H

#include "transport/completion.h"
#include "transport/matching.h"
#include "transport/outbound.h"
#include "transport/parts.h"

/* Returns room for the payload, or NULL if the frame has ended the endpoint. */
unsigned char *rw_inbound_begin(struct rw_endpoint *endpoint, const struct rw_frame *frame);
void rw_inbound_end(struct rw_endpoint *endpoint, const struct rw_frame *frame);

/* Both, for a frame whose payload is all there. */
void rw_inbound_deliver_any(struct rw_endpoint *endpoint, const struct rw_frame *frame, const void *payload);

/* The same, with no call for the usual frame: a whole message, within its credit, for a posted receive. */
RW_ALWAYS_INLINE void rw_inbound_deliver(struct rw_endpoint *endpoint, const struct rw_frame *frame,
                                         const void *payload)
{
    uint32_t cost = rw_credit_cost(frame->bytes);
    bool is_usual = frame->type == RW_FRAME_MESSAGE && frame->bytes == frame->extent &&
                    endpoint->incoming.missing_bytes == 0 && cost <= endpoint->credit.granted;
    struct rw_transfer *receive = is_usual ? rw_matching_take(endpoint, frame->label, frame->bytes) : NULL;
    if (RW_UNLIKELY(!receive)) {
        /* A copy, so that the caller's frame needs no address. */
        struct rw_frame copy = *frame;
        rw_inbound_deliver_any(endpoint, &copy, payload);
        return;
    }
    rw_copy(receive->buffer.iov_base, payload, frame->bytes);
    rw_credit_note_received(&endpoint->credit, frame);
    endpoint->credit.granted -= cost;
    endpoint->credit.owed += cost;
    rw_receive_complete_with(receive, endpoint->peer, frame->label, frame->bytes);
    if (RW_UNLIKELY(rw_credit_needs_update(endpoint)))
        rw_outbound_flush(endpoint);
}

#endif
