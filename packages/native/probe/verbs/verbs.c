/*
 * Completions of verbs. ibv_poll_cq is inline and calls through its device's table, where the probe puts
 * itself. Extended queues, and libraries that read a queue's memory themselves, go past it.
 */
#include "probe/arity.h"
#include "probe/events.h"
#include "probe/layer.h"
#include "probe/thread.h"

#include <pthread.h>
#include <stdio.h>

enum {
    MAX_CONTEXTS = 32,
    /* Every other request of a queue pair gets this once one has failed. */
    STATUS_FLUSHED = 5,
    STATUS_RETRY_EXCEEDED = 12,
};

/* The starts of ibv_wc, ibv_device, ibv_context and ibv_cq. */
struct completion {
    uint64_t request;
    uint32_t status;
    uint32_t unused[4];
    uint32_t queue_pair;
    uint32_t rest[4];
};
_Static_assert(sizeof(struct completion) == 48, "completions lie as far apart as ibv_wc");

struct device {
    rw_word unused[3];
    char name[64];
};

struct queue;
typedef int poll_function(struct queue *queue, int room, struct completion *completions);

struct context {
    const struct device *device;
    rw_word unused[11];
    poll_function *poll;
};

struct queue {
    struct context *context;
};

static const char *const STATUSES[] = {
    "SUCCESS",          "LOC_LEN_ERR",       "LOC_QP_OP_ERR",     "LOC_EEC_OP_ERR",
    "LOC_PROT_ERR",     "WR_FLUSH_ERR",      "MW_BIND_ERR",       "BAD_RESP_ERR",
    "LOC_ACCESS_ERR",   "REM_INV_REQ_ERR",   "REM_ACCESS_ERR",    "REM_OP_ERR",
    "RETRY_EXC_ERR",    "RNR_RETRY_EXC_ERR", "LOC_RDD_VIOL_ERR",  "REM_INV_RD_REQ_ERR",
    "REM_ABORT_ERR",    "INV_EECN_ERR",      "INV_EEC_STATE_ERR", "FATAL_ERR",
    "RESP_TIMEOUT_ERR", "GENERAL_ERR",
};

/* A context that is closed keeps its place, until another gets its address. */
static struct watched {
    const struct context *context;
    poll_function *poll;
    struct rw_queue *counters;
} watched[MAX_CONTEXTS];
static pthread_mutex_t changes = PTHREAD_MUTEX_INITIALIZER;

/* The context's place, or else the first that is free, or the last. */
static struct watched *place_of(const struct context *context)
{
    struct watched *place = watched;
    while (place < watched + MAX_CONTEXTS - 1 && place->context && place->context != context)
        place++;
    return place;
}

__attribute__((cold)) static void note_error(struct rw_queue *counters, const struct completion *completion)
{
    char name[32];
    char detail[32];
    bool is_known = completion->status < sizeof STATUSES / sizeof *STATUSES;
    snprintf(name, sizeof name, "IBV_WC_%s", is_known ? STATUSES[completion->status] : "ERROR");
    snprintf(detail, sizeof detail, "queue pair %u", completion->queue_pair);
    rw_tally(&counters->errors, 1);
    rw_copy_text(counters->last_error, sizeof counters->last_error, name);
    enum rw_meaning meaning =
        completion->status == STATUS_RETRY_EXCEEDED ? RW_MEANS_UNREACHABLE : RW_MEANS_NOTHING;
    rw_event_record((struct rw_connection_note){"verbs", name, meaning, RW_NONE, (int32_t)completion->status,
                                                .detail = detail});
}

static int count_poll(struct queue *queue, int room, struct completion *completions)
{
    const struct watched *place = place_of(queue->context);
    int count = place->poll(queue, room, completions);
    rw_tally(&place->counters->polls, 1);
    rw_thread_note_progress();
    for (int index = 0; index < count; index++) {
        if (completions[index].status == 0)
            rw_tally(&place->counters->completed, 1);
        else if (completions[index].status != STATUS_FLUSHED)
            note_error(place->counters, &completions[index]);
    }
    return count;
}

static void watch(struct context *context)
{
    struct watched *place = place_of(context);
    if (context->poll == count_poll || !context->poll || (place->context && place->context != context))
        return;
    char name[RW_NAME_BYTES];
    snprintf(name, sizeof name, "verbs %.40s", context->device->name);
    if (!place->counters)
        place->counters = rw_queue_add(rw_process_segment, name);
    if (!place->counters)
        return;
    rw_copy_text(place->counters->name, sizeof place->counters->name, name);
    place->counters->hidden = RW_HIDES_POSTED | RW_HIDES_RETRIES;
    place->context = context;
    place->poll = context->poll;
    /* A thread that polls through the probe finds the context's place filled in. */
    __atomic_store_n(&context->poll, count_poll, __ATOMIC_RELEASE);
}

RW_WRAPPER(struct queue *, ibv_create_cq, struct context *context, int capacity, void *user, rw_word channel,
           int vector)
{
    struct queue *queue = next_ibv_create_cq(context, capacity, user, channel, vector);
    if (queue && rw_process_segment) {
        pthread_mutex_lock(&changes);
        watch(queue->context);
        pthread_mutex_unlock(&changes);
    }
    return queue;
}

const struct rw_layer rw_layer_verbs = {"ibv_get_device_list",
                                        (const struct rw_hook[]){RW_HOOK(ibv_create_cq), {0}}};
