#include "transport/rendezvous.h"

#include "transport/completion.h"
#include "transport/outbound.h"

enum {
    /* Below this, a second system call and two more frames cost more than half a copy. */
    SHARE_COPY_FROM = 32 << 10,
    PAGE_BYTES = 4096,
};

static struct iovec range_of(const struct rw_transfer *receive, uint32_t offset, uint32_t end)
{
    return (struct iovec){(char *)receive->buffer.iov_base + offset, end - offset};
}

static bool is_zero_copy(const struct rw_transfer *receive)
{
    const struct rw_endpoint *endpoint = receive->endpoint;
    uint32_t zero_copy_from = endpoint->link->transport->ops->zero_copy_from;
    return zero_copy_from > 0 && receive->end >= zero_copy_from &&
           !endpoint->core->options.avoids_single_copy;
}

/* Both return false if the endpoint has ended, and the receive with it. */
static bool release_offer(const struct rw_transfer *receive)
{
    struct rw_endpoint *endpoint = receive->endpoint;
    rw_outbound_control(endpoint, (struct rw_frame){.type = RW_FRAME_RELEASE, .label = receive->peer_id},
                        NULL);
    return endpoint->state == RW_ENDPOINT_CONNECTED;
}

static bool request(struct rw_transfer *receive, uint32_t offset, uint32_t end, bool may_expose)
{
    struct rw_endpoint *endpoint = receive->endpoint;
    const struct rw_transport_ops *ops = endpoint->link->transport->ops;
    struct rw_body body = {.id = rw_transfer_id(receive), .offset = offset};
    receive->offset = offset;
    receive->end = end;
    if (may_expose && ops->expose)
        body.handle = ops->expose(endpoint->link, range_of(receive, offset, end), receive);

    struct rw_frame frame = {.type = RW_FRAME_REQUEST,
                             .flags = offset == 0 && !is_zero_copy(receive) ? RW_FLAG_LAST : 0,
                             .label = receive->peer_id,
                             .extent = end};
    rw_outbound_control(endpoint, frame, &body);
    return endpoint->state == RW_ENDPOINT_CONNECTED;
}

void rw_rendezvous_received(struct rw_transfer *receive)
{
    uint32_t unread_bytes = receive->unread_bytes;
    receive->unread_bytes = 0;
    if (unread_bytes > 0)
        request(receive, 0, unread_bytes, false);
    else if (!is_zero_copy(receive) || release_offer(receive))
        rw_receive_complete(receive);
}

void rw_rendezvous_accept(struct rw_transfer *receive, const struct rw_frame *offer,
                          const struct rw_body *body)
{
    struct rw_endpoint *endpoint = receive->endpoint;
    struct rw_link *link = endpoint->link;
    uint32_t wanted =
        offer->extent < receive->buffer.iov_len ? offer->extent : (uint32_t)receive->buffer.iov_len;
    receive->stage = RW_RECEIVE_REQUESTED;
    receive->message_bytes = offer->extent;
    receive->peer_id = body->id;
    receive->offset = receive->end = receive->unread_bytes = 0;

    uint32_t own_share = 0;
    if (link->can_read && body->handle)
        own_share = wanted < SHARE_COPY_FROM ? wanted : wanted / 2 / PAGE_BYTES * PAGE_BYTES;
    if (own_share < wanted) {
        bool is_asked = request(receive, own_share, wanted, offer->flags & RW_FLAG_CONTIGUOUS);
        if (!is_asked || own_share == 0)
            return;
    }

    if (own_share == 0 || link->transport->ops->read(link, body->handle, range_of(receive, 0, own_share)))
        release_offer(receive);
    else
        receive->unread_bytes = own_share;
    if (own_share == wanted && endpoint->state == RW_ENDPOINT_CONNECTED)
        rw_rendezvous_received(receive);
}

unsigned char *rw_rendezvous_place(struct rw_endpoint *endpoint, const struct rw_frame *data)
{
    const struct rw_transfer *receive = rw_transfer_find(endpoint, data->label);
    if (!receive || receive->stage != RW_RECEIVE_REQUESTED || data->extent != receive->offset ||
        data->bytes > receive->end - receive->offset)
        return NULL;
    return (unsigned char *)receive->buffer.iov_base + receive->offset;
}

static bool serve(struct rw_transfer *send, const struct rw_frame *frame, const struct rw_body *body)
{
    if (send->stage != RW_SEND_OFFERED || body->offset >= frame->extent ||
        frame->extent > send->message_bytes)
        return false;
    bool can_write = send->part_count == 1 && send->endpoint->link->transport->ops->write;
    send->offset = body->offset;
    send->end = frame->extent;
    send->peer_id = body->id;
    send->peer_handle = can_write ? body->handle : 0;
    send->is_on_offer = !(frame->flags & RW_FLAG_LAST);
    rw_outbound_queue(send, RW_SEND_SERVING);
    return true;
}

static bool release(struct rw_transfer *send)
{
    if (!rw_transfer_is_send(send) || !send->is_on_offer)
        return false;
    send->is_on_offer = false;
    if (send->stage == RW_SEND_OFFERED)
        rw_transfer_complete(send, RW_OK);
    return true;
}

bool rw_rendezvous_handle(struct rw_endpoint *endpoint, const struct rw_frame *frame)
{
    struct rw_transfer *transfer = rw_transfer_find(endpoint, frame->label);
    if (!transfer)
        return false;
    if (frame->type == RW_FRAME_REQUEST)
        return serve(transfer, frame, &endpoint->body);
    if (frame->type == RW_FRAME_RELEASE)
        return release(transfer);

    if (transfer->stage != RW_RECEIVE_REQUESTED)
        return false;
    transfer->offset = frame->type == RW_FRAME_WRITTEN ? transfer->end : transfer->offset + frame->bytes;
    if (transfer->offset == transfer->end)
        rw_rendezvous_received(transfer);
    return true;
}
