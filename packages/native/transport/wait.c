/* Waiting on a completion queue. */
#include "transport/endpoint.h"
#include "transport/processor.h"
#include "transport/progress.h"

static struct rw_operation operation_of(const struct rw_transfer *transfer)
{
    /* Only a send on offer cannot complete without its receive. */
    enum rw_operation_kind kind = RW_OP_RECEIVE;
    if (rw_transfer_is_send(transfer))
        kind = transfer->stage == RW_SEND_OFFERED ? RW_OP_SYNCHRONOUS_SEND : RW_OP_BUFFERED_SEND;
    struct rw_operation operation = {0};
    rw_trace_describe(&operation, kind, transfer->endpoint->peer, transfer->tag, transfer->buffer.iov_len);
    operation.sequence = rw_transfer_is_send(transfer) ? transfer->sequence : 0;
    return operation;
}

/* Receives are published in the order in which they will match: those that have matched, then the posted. */
static void publish_transfers(const struct rw_cq *awaited, uint32_t count)
{
    struct rw_core *core = awaited->core;
    struct rw_trace *trace = &core->trace;
    rw_trace_begin(trace);
    for (uint32_t queue = 0; queue < core->cq_count; queue++) {
        const struct rw_cq *cq = core->cqs[queue];
        for (const struct rw_transfer *each = cq->transfers; each < cq->transfers + cq->used_transfers;
             each++) {
            if (!each->endpoint || each->stage == RW_RECEIVE_POSTED)
                continue;
            struct rw_operation operation = operation_of(each);
            rw_trace_publish(trace, &operation, cq == awaited);
        }
    }
    for (const struct rw_endpoint *endpoint = core->first_endpoint; endpoint; endpoint = endpoint->next) {
        for (const struct rw_transfer *each = endpoint->posted.first; each; each = each->next) {
            struct rw_operation operation = operation_of(each);
            rw_trace_publish(trace, &operation, each->cq == awaited);
        }
    }
    rw_trace_end_publishing(trace, count < awaited->open);
}

static void block(struct rw_cq *cq, uint32_t count, uint32_t timeout_ms)
{
    struct rw_core *core = cq->core;
    struct rw_waiter waiter = {.timeout_ms = timeout_ms};
    rw_trace_block(&core->trace, RW_CALL_WAIT);
    while (rw_waiter_turn(core, &waiter) && cq->ready < count && cq->failed == 0) {
        /* Polls that run ahead are all thrown away when the message comes, which takes longer than this. */
        rw_pause();
        cq->counters->polls++;
        core->trace.writer.thread->progress++;
        if (RW_UNLIKELY(waiter.is_idle) && core->trace.published_requests == 0)
            publish_transfers(cq, count);
    }
    rw_trace_unblock(&core->trace);
}

static void explain_failure(const struct rw_core *core, const struct rw_completion *completion,
                            struct rw_error *error)
{
    const struct rw_endpoint *endpoint = core->endpoints[completion->peer];
    char name[RW_HOST_BYTES + 24];
    if (completion->status == RW_TRUNCATED)
        rw_fail(error, RW_TRUNCATED, completion->peer,
                "%s sent %u bytes with tag %u, more than the receive holds", rw_endpoint_name(endpoint, name),
                completion->bytes, completion->tag);
    else
        *error = endpoint->error;
}

static void explain_timeout(const struct rw_cq *cq, uint32_t timeout_ms, struct rw_error *error)
{
    const struct rw_transfer *transfer = cq->transfers;
    while (!transfer->endpoint)
        transfer++;
    char name[RW_HOST_BYTES + 24];
    bool is_send = rw_transfer_is_send(transfer);
    rw_fail(error, RW_TIMED_OUT, transfer->endpoint->peer,
            "%s has not %s %zu bytes with tag %u within %u ms%s (%u transfers are open)",
            rw_endpoint_name(transfer->endpoint, name), is_send ? "taken" : "delivered",
            transfer->buffer.iov_len, transfer->tag, timeout_ms,
            transfer->endpoint->link ? "" : ", and is not connected yet", cq->open - cq->ready);
}

static void take_failures(struct rw_cq *cq, uint32_t taken, struct rw_error *error)
{
    for (uint32_t index = 0; index < taken; index++) {
        const struct rw_completion *completion = &cq->completions[(cq->head + index) & cq->mask];
        if (completion->status == RW_OK)
            continue;
        cq->failed--;
        if (error->status == RW_OK)
            explain_failure(cq->core, completion, error);
    }
}

uint32_t rw_cq_wait(struct rw_cq *cq, struct rw_completion *completions, uint32_t count, uint32_t timeout_ms,
                    struct rw_error *error)
{
    rw_core_lock(cq->core);
    error->status = RW_OK;
    if (RW_UNLIKELY(count > cq->open)) {
        rw_fail(error, RW_INVALID, -1, "cannot wait for %u completions with %u transfers posted", count,
                cq->open);
        count = 0;
    }
    if (cq->ready < count && cq->failed == 0)
        block(cq, count, timeout_ms);

    uint32_t taken = cq->ready < count ? cq->ready : count;
    if (RW_UNLIKELY(cq->failed > 0))
        take_failures(cq, taken, error);
    else if (RW_UNLIKELY(taken < count))
        explain_timeout(cq, timeout_ms, error);
    for (uint32_t index = 0; completions && index < taken; index++)
        completions[index] = cq->completions[(cq->head + index) & cq->mask];
    cq->head += taken;
    cq->ready -= taken;
    cq->open -= taken;
    cq->counters->depth = cq->open;
    rw_core_unlock(cq->core);
    return taken;
}
