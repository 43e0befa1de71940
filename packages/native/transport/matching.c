#include "transport/matching.h"

#include "transport/completion.h"
#include "transport/endpoint.h"
#include "transport/outbound.h"
#include "transport/parts.h"
#include "transport/rendezvous.h"

#include <stdlib.h>

enum {
    /* Credit bounds a peer's unreceived messages. This bounds its offers. */
    MAX_ARRIVALS = 1 << 18
};

static uint32_t credit_held_by(const struct rw_arrival *arrival)
{
    return arrival->frame.type == RW_FRAME_MESSAGE ? rw_credit_cost(arrival->frame.extent) : 0;
}

static void hand_over(struct rw_arrival *arrival, struct rw_transfer *receive)
{
    struct rw_endpoint *endpoint = receive->endpoint;
    uint32_t bytes = arrival->frame.extent;
    if (arrival->frame.type == RW_FRAME_MESSAGE) {
        rw_copy(receive->buffer.iov_base, arrival->bytes,
                bytes < receive->buffer.iov_len ? bytes : receive->buffer.iov_len);
        receive->message_bytes = bytes;
        endpoint->credit.owed += credit_held_by(arrival);
        rw_receive_complete(receive);
    } else if (endpoint->state == RW_ENDPOINT_ENDED) {
        rw_transfer_complete(receive, endpoint->error.status);
    } else {
        rw_rendezvous_accept(receive, &arrival->frame, &arrival->body);
    }
    free(arrival);
}

static struct rw_arrival *take_arrival(struct rw_endpoint *endpoint, uint32_t tag)
{
    struct rw_arrival **link = &endpoint->arrivals;
    while (*link && (*link)->frame.label != tag)
        link = &(*link)->next;
    struct rw_arrival *arrival = *link;
    if (!arrival)
        return NULL;
    *link = arrival->next;
    if (!*link)
        endpoint->arrivals_end = link;
    endpoint->arrival_count--;
    endpoint->credit.unreceived -= credit_held_by(arrival);
    rw_queue_leave(endpoint->core->trace.unexpected);
    return arrival;
}

void rw_matching_post(struct rw_transfer *receive)
{
    struct rw_endpoint *endpoint = receive->endpoint;
    struct rw_arrival *arrival = take_arrival(endpoint, receive->tag);
    receive->stage = RW_RECEIVE_POSTED;
    if (arrival) {
        hand_over(arrival, receive);
        rw_outbound_flush(endpoint);
    } else if (RW_UNLIKELY(endpoint->state == RW_ENDPOINT_ENDED)) {
        rw_transfer_complete(receive, endpoint->error.status);
    } else {
        rw_list_append(&endpoint->posted, receive);
        rw_queue_enter(endpoint->core->trace.posted_receives);
    }
}

void rw_matching_arrive(struct rw_endpoint *endpoint, struct rw_arrival *arrival)
{
    struct rw_transfer *receive = rw_matching_take(endpoint, arrival->frame.label, 0);
    if (receive) {
        hand_over(arrival, receive);
        return;
    }
    arrival->next = NULL;
    *endpoint->arrivals_end = arrival;
    endpoint->arrivals_end = &arrival->next;
    endpoint->credit.unreceived += credit_held_by(arrival);
    rw_queue_enter(endpoint->core->trace.unexpected);
    if (++endpoint->arrival_count > MAX_ARRIVALS)
        rw_endpoint_fail(endpoint, RW_PEER_MISBEHAVED, "sent over %d messages that nobody has received",
                         MAX_ARRIVALS);
}
