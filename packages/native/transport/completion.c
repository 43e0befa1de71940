#include "transport/completion.h"

#include <stdlib.h>

static struct rw_cq *create(struct rw_core *core, const char *name, uint32_t capacity)
{
    struct rw_cq *cq = calloc(1, sizeof *cq);
    if (!cq)
        return NULL;
    *cq = (struct rw_cq){.core = core, .index = core->cq_count, .capacity = capacity};
    while (cq->mask + 1 < capacity)
        cq->mask = 2 * cq->mask + 1;
    cq->completions = calloc(cq->mask + 1, sizeof *cq->completions);
    cq->transfers = calloc(capacity, sizeof *cq->transfers);
    if (!cq->completions || !cq->transfers) {
        rw_cq_free(cq);
        return NULL;
    }
    cq->counters = rw_trace_add_queue(&core->trace, name);
    core->cqs[core->cq_count++] = cq;
    return cq;
}

struct rw_cq *rw_cq_open(struct rw_core *core, const char *name, uint32_t capacity, struct rw_error *error)
{
    struct rw_cq *cq = NULL;
    rw_core_lock(core);
    if (capacity == 0 || capacity > RW_MAX_CQ_CAPACITY || core->cq_count == RW_MAX_CQS) {
        rw_fail(error, RW_INVALID, -1, "a core has at most %d queues, of 1 to %d entries", RW_MAX_CQS,
                RW_MAX_CQ_CAPACITY);
    } else {
        cq = create(core, name, capacity);
        if (!cq)
            rw_fail(error, RW_NO_MEMORY, -1, "no memory for a queue of %u entries", capacity);
    }
    rw_core_unlock(core);
    return cq;
}

void rw_cq_free(struct rw_cq *cq)
{
    free(cq->completions);
    free(cq->transfers);
    free(cq);
}

struct rw_transfer *rw_transfer_find(const struct rw_endpoint *endpoint, uint32_t id)
{
    const struct rw_core *core = endpoint->core;
    uint32_t queue = id / RW_MAX_CQ_CAPACITY;
    uint32_t slot = id % RW_MAX_CQ_CAPACITY;
    if (queue >= core->cq_count || slot >= core->cqs[queue]->used_transfers)
        return NULL;
    struct rw_transfer *transfer = &core->cqs[queue]->transfers[slot];
    return transfer->endpoint == endpoint ? transfer : NULL;
}
