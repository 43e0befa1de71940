/* The sending side of an endpoint: sends leave in order, and frames that steer transfers go ahead of them. */
#ifndef RW_TRANSPORT_OUTBOUND_H
#define RW_TRANSPORT_OUTBOUND_H

#include "transport/credit.h"

/* Sends what the link has room for. What is left is tried again on every round of progress. */
void rw_outbound_flush(struct rw_endpoint *endpoint);
/* Returns how many frames left. */
int rw_outbound_flush_backlog(struct rw_core *core);

/* Puts a send into the outbox, at a stage that belongs there. */
void rw_outbound_queue(struct rw_transfer *send, enum rw_stage stage);

/* `body` may be NULL. The endpoint may have ended when this returns. */
void rw_outbound_control(struct rw_endpoint *endpoint, struct rw_frame frame, const struct rw_body *body);

/* The transport no longer needs the payload of a frame, or the buffer of a write, that was RW_PENDING. */
void rw_outbound_drained(struct rw_endpoint *endpoint);
void rw_outbound_settle(struct rw_transfer *send);

static inline bool rw_link_took(enum rw_status status)
{
    return status == RW_OK || status == RW_PENDING;
}

static inline enum rw_status rw_outbound_transmit(struct rw_endpoint *endpoint, struct rw_frame *frame,
                                                  const struct iovec *parts, int part_count)
{
    rw_credit_stamp(endpoint, frame);
    enum rw_status status = endpoint->link->transport->ops->send(endpoint->link, frame, parts, part_count);
    if (rw_link_took(status))
        rw_credit_note_sent(&endpoint->credit, frame);
    else
        endpoint->core->trace.backlog->retries++;
    return status;
}

#endif
