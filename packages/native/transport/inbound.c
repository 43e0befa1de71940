#include "transport/inbound.h"

#include "transport/completion.h"
#include "transport/endpoint.h"
#include "transport/matching.h"
#include "transport/outbound.h"
#include "transport/rendezvous.h"

#include <stdlib.h>

static unsigned char *reject(struct rw_endpoint *endpoint, const struct rw_frame *frame, const char *fault)
{
    rw_endpoint_fail(endpoint, RW_PEER_MISBEHAVED, "sent a frame that %s (type %u, %u bytes)", fault,
                     frame->type, frame->bytes);
    return NULL;
}

static struct rw_arrival *create_arrival(struct rw_endpoint *endpoint, const struct rw_frame *frame,
                                         uint32_t bytes)
{
    struct rw_arrival *arrival = malloc(sizeof *arrival + bytes);
    if (!arrival) {
        rw_endpoint_fail(endpoint, RW_NO_MEMORY, "sent a message of %u bytes, for which there is no memory",
                         bytes);
        return NULL;
    }
    arrival->frame = *frame;
    arrival->body = endpoint->body;
    return arrival;
}

/* A message with no receive, or with too short a one, is put together on the heap and matched once it is
 * whole. */
static unsigned char *begin_message(struct rw_endpoint *endpoint, const struct rw_frame *frame)
{
    uint32_t cost = rw_credit_cost(frame->extent);
    if (RW_UNLIKELY(endpoint->incoming.missing_bytes > 0))
        return reject(endpoint, frame, "interrupts a message");
    if (RW_UNLIKELY(cost > endpoint->credit.granted))
        return reject(endpoint, frame, "is beyond its credit");
    endpoint->credit.granted -= cost;
    endpoint->incoming.missing_bytes = frame->extent;

    struct rw_transfer *receive = rw_matching_take(endpoint, frame->label, frame->extent);
    endpoint->incoming.receive = receive;
    if (receive) {
        receive->stage = RW_RECEIVE_FILLING;
        receive->message_bytes = frame->extent;
        endpoint->incoming.cursor = receive->buffer.iov_base;
    } else {
        endpoint->incoming.arrival = create_arrival(endpoint, frame, frame->extent);
        endpoint->incoming.cursor = endpoint->incoming.arrival ? endpoint->incoming.arrival->bytes : NULL;
    }
    return endpoint->incoming.cursor;
}

unsigned char *rw_inbound_begin(struct rw_endpoint *endpoint, const struct rw_frame *frame)
{
    if (RW_UNLIKELY(!rw_frame_is_valid(frame)))
        return reject(endpoint, frame, "is malformed");
    rw_credit_note_received(&endpoint->credit, frame);
    if (frame->type == RW_FRAME_MESSAGE)
        return begin_message(endpoint, frame);
    if (frame->type == RW_FRAME_MORE) {
        bool fits = frame->bytes <= endpoint->incoming.missing_bytes;
        return fits ? endpoint->incoming.cursor : reject(endpoint, frame, "runs past its message");
    }
    if (frame->type == RW_FRAME_DATA) {
        unsigned char *room = rw_rendezvous_place(endpoint, frame);
        return room ? room : reject(endpoint, frame, "nobody asked for");
    }
    return (unsigned char *)&endpoint->body;
}

static void end_piece(struct rw_endpoint *endpoint, const struct rw_frame *frame)
{
    endpoint->incoming.cursor += frame->bytes;
    endpoint->incoming.missing_bytes -= frame->bytes;
    if (endpoint->incoming.missing_bytes > 0)
        return;
    struct rw_transfer *receive = endpoint->incoming.receive;
    struct rw_arrival *arrival = endpoint->incoming.arrival;
    endpoint->incoming.arrival = NULL;
    if (receive) {
        endpoint->credit.owed += rw_credit_cost(receive->message_bytes);
        rw_transfer_complete(receive, RW_OK);
    } else {
        rw_matching_arrive(endpoint, arrival);
    }
    if (rw_credit_needs_update(endpoint))
        rw_outbound_flush(endpoint);
}

static void take_offer(struct rw_endpoint *endpoint, const struct rw_frame *frame)
{
    struct rw_arrival *arrival = create_arrival(endpoint, frame, 0);
    if (arrival)
        rw_matching_arrive(endpoint, arrival);
}

static void take_leave(struct rw_endpoint *endpoint)
{
    if (!endpoint->core->is_closing)
        rw_outbound_control(endpoint, (struct rw_frame){.type = RW_FRAME_BYE}, NULL);
    rw_endpoint_fail(endpoint, RW_PEER_CLOSED, "has finished, and closed its connection");
}

/* A peer awaits one answer at a time, so one that pings and never reads cannot fill this rank's memory. */
static void answer_ping(struct rw_endpoint *endpoint)
{
    for (const struct rw_control *control = endpoint->controls; control; control = control->next) {
        if (control->frame.type == RW_FRAME_PONG)
            return;
    }
    rw_outbound_control(endpoint, (struct rw_frame){.type = RW_FRAME_PONG}, NULL);
}

void rw_inbound_end(struct rw_endpoint *endpoint, const struct rw_frame *frame)
{
    switch (frame->type) {
    case RW_FRAME_MESSAGE:
    case RW_FRAME_MORE:
        end_piece(endpoint, frame);
        break;
    case RW_FRAME_OFFER:
        take_offer(endpoint, frame);
        break;
    case RW_FRAME_BYE:
        take_leave(endpoint);
        break;
    case RW_FRAME_PING:
        answer_ping(endpoint);
        break;
    case RW_FRAME_PONG:
        endpoint->pinged_us = 0;
        break;
    case RW_FRAME_CREDIT:
        break;
    default:
        if (!rw_rendezvous_handle(endpoint, frame))
            reject(endpoint, frame, "fits no transfer");
    }
}

void rw_inbound_deliver_any(struct rw_endpoint *endpoint, const struct rw_frame *frame, const void *payload)
{
    unsigned char *room = rw_inbound_begin(endpoint, frame);
    if (!room)
        return;
    rw_copy(room, payload, frame->bytes);
    rw_inbound_end(endpoint, frame);
}
