/* Posting sends and receives. */
#include "transport/completion.h"
#include "transport/connect.h"
#include "transport/matching.h"
#include "transport/outbound.h"

/* Checks a post, takes a place for its completion, and finds its endpoint. */
static inline enum rw_status admit(struct rw_cq *cq, int32_t peer, uint32_t tag, size_t bytes,
                                   struct rw_endpoint **endpoint)
{
    struct rw_core *core = cq->core;
    if (RW_UNLIKELY(peer < 0 || peer >= core->options.size || peer == core->options.rank || tag > INT32_MAX ||
                    bytes > RW_MAX_MESSAGE_BYTES))
        return RW_INVALID;
    if (RW_UNLIKELY(cq->open == cq->capacity)) {
        cq->counters->retries++;
        return RW_AGAIN;
    }
    *endpoint = core->endpoints[peer];
    if (RW_UNLIKELY(!*endpoint)) {
        *endpoint = rw_connect_start(core, peer);
        if (!*endpoint)
            return RW_NO_MEMORY;
    }
    cq->counters->posted++;
    cq->counters->depth = ++cq->open;
    return RW_OK;
}

static inline bool can_go_at_once(const struct rw_endpoint *endpoint, uint32_t bytes)
{
    return endpoint->state == RW_ENDPOINT_CONNECTED && bytes <= endpoint->eager_limit &&
           !endpoint->outbox.first && rw_credit_cost(bytes) <= endpoint->credit.available;
}

struct message {
    const struct iovec *parts;
    int part_count;
    uint32_t bytes;
    uint32_t tag;
    void *context;
};

/* `status` is what the link said to the message, or RW_AGAIN if it was not asked. */
static void keep_send(struct rw_cq *cq, struct rw_endpoint *endpoint, struct message message,
                      enum rw_status status)
{
    struct iovec whole = message.part_count == 1 ? message.parts[0] : (struct iovec){NULL, message.bytes};
    struct rw_transfer *send = rw_transfer_create(cq, endpoint, message.tag, whole, message.context);
    send->parts = message.part_count == 1 ? &send->buffer : message.parts;
    send->part_count = message.part_count;
    send->message_bytes = send->end = message.bytes;
    send->offset = 0;
    send->is_on_offer = false;
    send->stage = RW_SEND_LEAVING;
    send->sequence = rw_trace_sent(&cq->core->trace, endpoint->peer, message.tag, message.bytes);

    if (endpoint->state == RW_ENDPOINT_ENDED)
        rw_transfer_complete(send, endpoint->error.status);
    else if (status == RW_PENDING)
        endpoint->leaving = send;
    else
        rw_outbound_queue(send, RW_SEND_QUEUED);
}

/* The frame leaves first, and the books are kept while it travels. */
RW_ALWAYS_INLINE void start_send(struct rw_cq *cq, struct rw_endpoint *endpoint, struct message message)
{
    enum rw_status status = RW_AGAIN;
    if (can_go_at_once(endpoint, message.bytes)) {
        struct rw_frame frame = {
            .type = RW_FRAME_MESSAGE, .bytes = message.bytes, .label = message.tag, .extent = message.bytes};
        status = rw_outbound_transmit(endpoint, &frame, message.parts, message.part_count);
    }
    if (RW_UNLIKELY(status != RW_OK)) {
        keep_send(cq, endpoint, message, status);
        return;
    }
    int32_t peer = endpoint->peer;
    rw_cq_push(cq, (struct rw_completion){message.context, message.bytes, message.tag, peer, RW_OK});
    rw_trace_sent(&cq->core->trace, peer, message.tag, message.bytes);
}

RW_ALWAYS_INLINE enum rw_status post_send(struct rw_cq *cq, int32_t peer, size_t bytes,
                                          struct message message)
{
    struct rw_endpoint *endpoint = NULL;
    message.bytes = (uint32_t)bytes;
    rw_core_lock(cq->core);
    enum rw_status status = admit(cq, peer, message.tag, bytes, &endpoint);
    if (status == RW_OK)
        start_send(cq, endpoint, message);
    rw_core_unlock(cq->core);
    return status;
}

enum rw_status rw_send(struct rw_cq *cq, int32_t peer, uint32_t tag, const void *buffer, size_t bytes,
                       void *context)
{
    struct iovec whole = {(void *)buffer, bytes};
    return post_send(cq, peer, bytes,
                     (struct message){.parts = &whole, .part_count = 1, .tag = tag, .context = context});
}

enum rw_status rw_send_parts(struct rw_cq *cq, int32_t peer, uint32_t tag, const struct iovec *parts,
                             int part_count, void *context)
{
    if (part_count < 0 || part_count > RW_MAX_PARTS)
        return RW_INVALID;
    size_t bytes = 0;
    for (int index = 0; index < part_count; index++) {
        if (__builtin_add_overflow(bytes, parts[index].iov_len, &bytes))
            return RW_INVALID;
    }
    return post_send(
        cq, peer, bytes,
        (struct message){.parts = parts, .part_count = part_count, .tag = tag, .context = context});
}

enum rw_status rw_receive(struct rw_cq *cq, int32_t peer, uint32_t tag, void *buffer, size_t bytes,
                          void *context)
{
    /* Further in, NULL means that a frame was refused. */
    static unsigned char nowhere;
    struct rw_endpoint *endpoint = NULL;
    rw_core_lock(cq->core);
    enum rw_status status = admit(cq, peer, tag, bytes, &endpoint);
    if (status == RW_OK)
        rw_matching_post(
            rw_transfer_create(cq, endpoint, tag, (struct iovec){bytes ? buffer : &nowhere, bytes}, context));
    rw_core_unlock(cq->core);
    return status;
}
