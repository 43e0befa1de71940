/* Pairs a peer's messages with receives of the same tag, each side oldest first. */
#ifndef RW_TRANSPORT_MATCHING_H
#define RW_TRANSPORT_MATCHING_H

#include "transport/state.h"

/* Gives a new receive the first message that waits for it, or else leaves it posted. */
void rw_matching_post(struct rw_transfer *receive);

/* Gives a whole message or an offer to its receive, or else keeps it. Takes over the arrival. */
void rw_matching_arrive(struct rw_endpoint *endpoint, struct rw_arrival *arrival);

/* Takes out the oldest posted receive with this tag, if it has room for `bytes`. */
static inline struct rw_transfer *rw_matching_take(struct rw_endpoint *endpoint, uint32_t tag, uint32_t bytes)
{
    struct rw_transfer **link = &endpoint->posted.first;
    while (*link && (*link)->tag != tag)
        link = &(*link)->next;
    struct rw_transfer *receive = *link;
    if (!receive || receive->buffer.iov_len < bytes)
        return NULL;
    rw_list_remove(&endpoint->posted, link);
    rw_queue_leave(endpoint->core->trace.posted_receives);
    return receive;
}

#endif
