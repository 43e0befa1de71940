#include "transport/outbound.h"

#include "transport/completion.h"
#include "transport/endpoint.h"
#include "transport/parts.h"

#include <stdlib.h>

void rw_outbound_settle(struct rw_transfer *send)
{
    if (send->is_on_offer)
        send->stage = RW_SEND_OFFERED;
    else
        rw_transfer_complete(send, RW_OK);
}

void rw_outbound_drained(struct rw_endpoint *endpoint)
{
    struct rw_transfer *send = endpoint->leaving;
    endpoint->leaving = NULL;
    if (send)
        rw_outbound_settle(send);
}

static void dequeue(struct rw_endpoint *endpoint, enum rw_stage stage)
{
    endpoint->outbox.first->stage = stage;
    rw_list_remove(&endpoint->outbox, &endpoint->outbox.first);
    rw_queue_leave(endpoint->core->trace.backlog);
}

static bool transmit_control(struct rw_endpoint *endpoint, struct rw_frame *frame, struct rw_body *body)
{
    return rw_link_took(rw_outbound_transmit(endpoint, frame, &(struct iovec){body, frame->bytes}, 1));
}

/* Each step below works on the first send of the outbox, and returns whether it got anywhere. */
static bool send_piece(struct rw_transfer *send, struct rw_frame frame, uint32_t limit)
{
    struct rw_endpoint *endpoint = send->endpoint;
    struct iovec slice[RW_MAX_PARTS];
    frame.bytes = send->end - send->offset < limit ? send->end - send->offset : limit;
    int count = rw_parts_slice(send->parts, send->part_count, send->offset, frame.bytes, slice);
    enum rw_status status = rw_outbound_transmit(endpoint, &frame, slice, count);
    if (!rw_link_took(status))
        return false;

    send->offset += frame.bytes;
    if (send->stage == RW_SEND_QUEUED)
        send->stage = RW_SEND_STREAMING;
    if (send->offset == send->end) {
        dequeue(endpoint, RW_SEND_LEAVING);
        endpoint->leaving = send;
        if (status == RW_OK)
            rw_outbound_drained(endpoint);
    }
    return true;
}

static bool offer(struct rw_transfer *send)
{
    struct rw_endpoint *endpoint = send->endpoint;
    bool is_contiguous = send->part_count == 1;
    struct rw_body body = {.id = rw_transfer_id(send)};
    if (is_contiguous && endpoint->link->can_read)
        body.handle = (uintptr_t)send->buffer.iov_base;
    struct rw_frame frame = {
        .type = RW_FRAME_OFFER,
        .flags = is_contiguous ? RW_FLAG_CONTIGUOUS : 0,
        .bytes = sizeof body,
        .label = send->tag,
        .extent = send->message_bytes,
    };
    if (!transmit_control(endpoint, &frame, &body))
        return false;
    send->is_on_offer = true;
    dequeue(endpoint, RW_SEND_OFFERED);
    rw_trace_moved(&endpoint->core->trace);
    return true;
}

static bool start(struct rw_transfer *send)
{
    const struct rw_endpoint *endpoint = send->endpoint;
    if (send->message_bytes > endpoint->rendezvous_above)
        return offer(send);
    if (rw_credit_cost(send->message_bytes) > endpoint->credit.available)
        return endpoint->credit.peer_is_congested && offer(send);
    struct rw_frame frame = {.type = RW_FRAME_MESSAGE, .label = send->tag, .extent = send->message_bytes};
    return send_piece(send, frame, endpoint->eager_limit);
}

static void queue_control(struct rw_endpoint *endpoint, struct rw_frame frame, struct rw_body body)
{
    struct rw_control *control = malloc(sizeof *control);
    if (!control) {
        rw_endpoint_fail(endpoint, RW_NO_MEMORY, "was given up for lack of memory");
        return;
    }
    *control = (struct rw_control){.frame = frame, .body = body};
    *endpoint->controls_end = control;
    endpoint->controls_end = &control->next;
}

static bool write_directly(struct rw_transfer *send)
{
    struct rw_endpoint *endpoint = send->endpoint;
    struct rw_link *link = endpoint->link;
    struct iovec from = {(char *)send->buffer.iov_base + send->offset, send->end - send->offset};
    enum rw_status status = link->transport->ops->write(link, send->peer_handle, from, send);
    if (status == RW_UNAVAILABLE)
        send->peer_handle = 0;
    if (!rw_link_took(status))
        return status == RW_UNAVAILABLE;

    dequeue(endpoint, RW_SEND_LEAVING);
    if (status == RW_OK) {
        struct rw_frame written = {.type = RW_FRAME_WRITTEN, .label = send->peer_id};
        rw_outbound_settle(send);
        queue_control(endpoint, written, (struct rw_body){0});
    }
    return true;
}

static bool advance(struct rw_transfer *send)
{
    const struct rw_endpoint *endpoint = send->endpoint;
    if (send->stage == RW_SEND_QUEUED)
        return start(send);
    if (send->stage == RW_SEND_STREAMING)
        return send_piece(send, (struct rw_frame){.type = RW_FRAME_MORE}, endpoint->eager_limit);
    if (send->peer_handle)
        return write_directly(send);
    struct rw_frame frame = {.type = RW_FRAME_DATA,
                             .flags = send->is_on_offer ? RW_FLAG_ZERO_COPY : 0,
                             .label = send->peer_id,
                             .extent = send->offset};
    return send_piece(send, frame, endpoint->link->transport->ops->data_limit);
}

static bool step(struct rw_endpoint *endpoint)
{
    struct rw_control *control = endpoint->controls;
    if (control) {
        if (!transmit_control(endpoint, &control->frame, &control->body))
            return false;
        endpoint->controls = control->next;
        if (!endpoint->controls)
            endpoint->controls_end = &endpoint->controls;
        free(control);
        return true;
    }
    if (endpoint->outbox.first && advance(endpoint->outbox.first))
        return true;
    return endpoint->state == RW_ENDPOINT_CONNECTED && rw_credit_needs_update(endpoint) &&
           transmit_control(endpoint, &(struct rw_frame){.type = RW_FRAME_CREDIT}, NULL);
}

static bool has_work(const struct rw_endpoint *endpoint)
{
    return endpoint->state == RW_ENDPOINT_CONNECTED &&
           (endpoint->controls || endpoint->outbox.first || rw_credit_needs_update(endpoint));
}

static int flush(struct rw_endpoint *endpoint)
{
    int steps = 0;
    while (has_work(endpoint) && step(endpoint))
        steps++;
    return steps;
}

void rw_outbound_flush(struct rw_endpoint *endpoint)
{
    struct rw_core *core = endpoint->core;
    flush(endpoint);
    if (endpoint->is_backlogged || !has_work(endpoint))
        return;
    endpoint->is_backlogged = true;
    endpoint->next_backlogged = core->first_backlogged;
    core->first_backlogged = endpoint;
}

int rw_outbound_flush_backlog(struct rw_core *core)
{
    int steps = 0;
    core->trace.backlog->polls++;
    for (struct rw_endpoint **link = &core->first_backlogged; *link;) {
        struct rw_endpoint *endpoint = *link;
        steps += flush(endpoint);
        endpoint->is_backlogged = has_work(endpoint);
        if (endpoint->is_backlogged)
            link = &endpoint->next_backlogged;
        else
            *link = endpoint->next_backlogged;
    }
    return steps;
}

void rw_outbound_queue(struct rw_transfer *send, enum rw_stage stage)
{
    struct rw_endpoint *endpoint = send->endpoint;
    send->stage = stage;
    rw_list_append(&endpoint->outbox, send);
    rw_queue_enter(endpoint->core->trace.backlog);
    rw_outbound_flush(endpoint);
}

void rw_outbound_control(struct rw_endpoint *endpoint, struct rw_frame frame, const struct rw_body *body)
{
    struct rw_body copy = body ? *body : (struct rw_body){0};
    frame.bytes = body ? sizeof *body : 0;
    if (endpoint->state != RW_ENDPOINT_CONNECTED ||
        (!endpoint->controls && transmit_control(endpoint, &frame, &copy)))
        return;
    if (endpoint->state == RW_ENDPOINT_CONNECTED)
        queue_control(endpoint, frame, copy);
    rw_outbound_flush(endpoint);
}
