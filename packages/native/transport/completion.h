/* Completion queues, which also own the records of their open transfers. */
#ifndef RW_TRANSPORT_COMPLETION_H
#define RW_TRANSPORT_COMPLETION_H

#include "transport/state.h"

void rw_cq_free(struct rw_cq *cq);

/* The transfer that a peer names, or NULL if it has no such transfer with this rank. */
struct rw_transfer *rw_transfer_find(const struct rw_endpoint *endpoint, uint32_t id);

static inline uint32_t rw_transfer_id(const struct rw_transfer *transfer)
{
    return transfer->cq->index * RW_MAX_CQ_CAPACITY + (uint32_t)(transfer - transfer->cq->transfers);
}

/* Cannot fail: every post has reserved its place. */
static inline void rw_cq_push(struct rw_cq *cq, struct rw_completion completion)
{
    cq->completions[(cq->head + cq->ready++) & cq->mask] = completion;
    cq->counters->completed++;
    if (RW_UNLIKELY(completion.status != RW_OK)) {
        cq->failed++;
        cq->counters->errors++;
    }
}

static inline struct rw_transfer *rw_transfer_create(struct rw_cq *cq, struct rw_endpoint *endpoint,
                                                     uint32_t tag, struct iovec buffer, void *context)
{
    struct rw_transfer *transfer = cq->free_transfers;
    if (transfer)
        cq->free_transfers = transfer->next;
    else
        transfer = &cq->transfers[cq->used_transfers++];
    transfer->cq = cq;
    transfer->endpoint = endpoint;
    transfer->context = context;
    transfer->buffer = buffer;
    transfer->tag = tag;
    transfer->message_bytes = 0;
    return transfer;
}

static inline void rw_transfer_free(struct rw_transfer *transfer)
{
    struct rw_cq *cq = transfer->cq;
    transfer->endpoint = NULL;
    transfer->next = cq->free_transfers;
    cq->free_transfers = transfer;
}

/* The transfer must be in no list. */
static inline void rw_transfer_complete(struct rw_transfer *transfer, enum rw_status status)
{
    struct rw_cq *cq = transfer->cq;
    int32_t peer = transfer->endpoint->peer;
    rw_cq_push(
        cq, (struct rw_completion){transfer->context, transfer->message_bytes, transfer->tag, peer, status});
    if (!rw_transfer_is_send(transfer) && (status == RW_OK || status == RW_TRUNCATED))
        rw_trace_received(&cq->core->trace, peer, transfer->tag, transfer->message_bytes);
    else
        rw_trace_moved(&cq->core->trace);
    rw_transfer_free(transfer);
}

/* The same for a receive that holds all of its message, where the caller has these values at hand. */
RW_ALWAYS_INLINE void rw_receive_complete_with(struct rw_transfer *receive, int32_t peer, uint32_t tag,
                                               uint32_t bytes)
{
    struct rw_cq *cq = receive->cq;
    rw_cq_push(cq, (struct rw_completion){receive->context, bytes, tag, peer, RW_OK});
    rw_transfer_free(receive);
    rw_trace_received(&cq->core->trace, peer, tag, bytes);
}

static inline void rw_receive_complete(struct rw_transfer *receive)
{
    rw_transfer_complete(receive, receive->message_bytes > receive->buffer.iov_len ? RW_TRUNCATED : RW_OK);
}

#endif
