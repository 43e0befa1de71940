#include "probe/ucx/workers.h"

#include "probe/layer.h"
#include "probe/thread.h"
#include "probe/ucx/status.h"
#include "telemetry/hash.h"

#include <stdio.h>

enum {
    MAX_HANDLES = 32768,
    REACH = 32,
};

/* Workers and endpoints. An entry is never freed, only taken by the next object at its address. */
static struct handle {
    rw_word key;
    struct rw_queue *counters;
} handles[MAX_HANDLES];
/* Apart from them, since only closing needs it. */
static uint64_t peer_ids[MAX_HANDLES];

/* Older calls are built from newer ones. */
static RW_PER_THREAD unsigned depth;

static inline const struct handle *find(rw_word key)
{
    uint32_t home = rw_hash_index(key, MAX_HANDLES);
    for (uint32_t step = 0; step < REACH; step++) {
        const struct handle *handle = &handles[(home + step) % MAX_HANDLES];
        rw_word holder = __atomic_load_n(&handle->key, __ATOMIC_RELAXED);
        if (holder == key || holder == 0)
            return holder == key ? handle : NULL;
    }
    return NULL;
}

static struct rw_queue *counters_of(rw_word key)
{
    const struct handle *handle = find(key);
    return handle ? __atomic_load_n(&handle->counters, __ATOMIC_RELAXED) : NULL;
}

static void put(rw_word key, struct rw_queue *counters, uint64_t peer_id)
{
    uint32_t home = rw_hash_index(key, MAX_HANDLES);
    for (uint32_t step = 0; step < REACH; step++) {
        struct handle *handle = &handles[(home + step) % MAX_HANDLES];
        rw_word holder = 0;
        if (__atomic_compare_exchange_n(&handle->key, &holder, key, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) ||
            holder == key) {
            __atomic_store_n(&handle->counters, counters, __ATOMIC_RELAXED);
            __atomic_store_n(&peer_ids[handle - handles], peer_id, __ATOMIC_RELAXED);
            return;
        }
    }
}

void rw_ucx_adopt_endpoint(rw_word worker, rw_word endpoint, uint64_t peer_id)
{
    put(endpoint, counters_of(worker), peer_id);
}

void rw_ucx_name_worker(uint64_t id, char text[static RW_ADDRESS_BYTES])
{
    rw_event_format_bytes("ucx", &id, sizeof id, text);
}

void rw_ucx_name_peer(rw_word endpoint, char text[static RW_ADDRESS_BYTES])
{
    const struct handle *handle = find(endpoint);
    uint64_t id = handle ? __atomic_load_n(&peer_ids[handle - handles], __ATOMIC_RELAXED) : 0;
    text[0] = '\0';
    if (id != 0)
        rw_ucx_name_worker(id, text);
}

RW_WRAPPER(int8_t, ucp_worker_create, rw_word context, rw_word parameters, const rw_word *worker)
{
    static unsigned worker_count;
    int8_t status = next_ucp_worker_create(context, parameters, worker);
    if (status != 0 || !rw_process_segment)
        return status;
    char name[RW_NAME_BYTES];
    snprintf(name, sizeof name, "UCX worker %u", __atomic_add_fetch(&worker_count, 1, __ATOMIC_RELAXED));
    struct rw_queue *counters = rw_queue_add(rw_process_segment, name);
    if (counters)
        counters->hidden = RW_HIDES_COMPLETED | RW_HIDES_RETRIES;
    put(*worker, counters, 0);
    return status;
}

RW_WRAPPER(unsigned, ucp_worker_progress, rw_word worker)
{
    struct rw_queue *counters = counters_of(worker);
    if (counters)
        rw_tally(&counters->polls, 1);
    rw_thread_note_progress();
    return next_ucp_worker_progress(worker);
}

static inline void count_post(rw_word handle, const char *call, intptr_t result)
{
    struct rw_queue *counters = --depth == 0 ? counters_of(handle) : NULL;
    if (!counters)
        return;
    if (result >= 0 || result < RW_UCX_LAST_ERROR) {
        rw_tally(&counters->posted, 1);
        return;
    }
    rw_tally(&counters->errors, 1);
    rw_ucx_note_error(counters, call, (int)result);
}

/* They return a request, nothing if they are done, or a small negative status. */
#define POST(name, arity, type)                                 \
    RW_WRAPPER(type, name, RW_LIST(arity, RW_PARAMETER))        \
    {                                                           \
        depth++;                                                \
        type result = next_##name(RW_LIST(arity, RW_ARGUMENT)); \
        count_post(argument_1, #name, result);                  \
        return result;                                          \
    }

POST(ucp_tag_send_nb, 6, intptr_t)
POST(ucp_tag_send_nbr, 6, int8_t)
POST(ucp_tag_send_nbx, 5, intptr_t)
POST(ucp_tag_send_sync_nb, 6, intptr_t)
POST(ucp_tag_send_sync_nbx, 5, intptr_t)
POST(ucp_tag_recv_nb, 7, intptr_t)
POST(ucp_tag_recv_nbr, 7, int8_t)
POST(ucp_tag_recv_nbx, 6, intptr_t)
POST(ucp_am_send_nb, 7, intptr_t)
POST(ucp_am_send_nbx, 7, intptr_t)

const struct rw_layer rw_layer_ucp_workers = {"ucp_get_version",
                                              (const struct rw_hook[]){RW_HOOK(ucp_worker_create),
                                                                       RW_HOOK(ucp_worker_progress),
                                                                       RW_HOOK(ucp_tag_send_nb),
                                                                       RW_HOOK(ucp_tag_send_nbr),
                                                                       RW_HOOK(ucp_tag_send_nbx),
                                                                       RW_HOOK(ucp_tag_send_sync_nb),
                                                                       RW_HOOK(ucp_tag_send_sync_nbx),
                                                                       RW_HOOK(ucp_tag_recv_nb),
                                                                       RW_HOOK(ucp_tag_recv_nbr),
                                                                       RW_HOOK(ucp_tag_recv_nbx),
                                                                       RW_HOOK(ucp_am_send_nb),
                                                                       RW_HOOK(ucp_am_send_nbx),
                                                                       {0}}};
