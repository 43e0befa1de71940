/*
 * Flow control. A sender spends credit on every message that it pushes, and gets it back once the message has
 * been received. Without credit it waits, unless the peer says that it is congested with unreceived messages:
 * then the sender offers instead, which costs nothing. A message costs at most half of the window, so a
 * sender that waits is owed a quarter of it or has a quarter unreceived, and is told of either.
 */
#ifndef RW_TRANSPORT_CREDIT_H
#define RW_TRANSPORT_CREDIT_H

#include "transport/state.h"

static inline bool rw_credit_is_congested(const struct rw_endpoint *endpoint)
{
    return endpoint->credit.unreceived >= endpoint->core->window / 4;
}

/* Whether the peer must be told something even if no other frame is going its way. */
static inline bool rw_credit_needs_update(const struct rw_endpoint *endpoint)
{
    return endpoint->credit.owed >= endpoint->core->window / 4 ||
           rw_credit_is_congested(endpoint) != endpoint->credit.has_reported_congestion;
}

static inline void rw_credit_stamp(const struct rw_endpoint *endpoint, struct rw_frame *frame)
{
    frame->credit = (uint16_t)(endpoint->credit.owed < UINT16_MAX ? endpoint->credit.owed : UINT16_MAX);
    frame->flags =
        (frame->flags & ~RW_FLAG_CONGESTED) | (rw_credit_is_congested(endpoint) ? RW_FLAG_CONGESTED : 0);
}

/* The link has taken the stamped frame. */
static inline void rw_credit_note_sent(struct rw_credit *credit, const struct rw_frame *frame)
{
    credit->owed -= frame->credit;
    credit->granted += frame->credit;
    credit->has_reported_congestion = frame->flags & RW_FLAG_CONGESTED;
    if (frame->type == RW_FRAME_MESSAGE)
        credit->available -= rw_credit_cost(frame->extent);
}

static inline void rw_credit_note_received(struct rw_credit *credit, const struct rw_frame *frame)
{
    uint32_t available = credit->available + frame->credit;
    credit->available = available < credit->peer_window ? available : credit->peer_window;
    credit->peer_is_congested = frame->flags & RW_FLAG_CONGESTED;
}

#endif
