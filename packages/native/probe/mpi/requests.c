#include "probe/mpi/requests.h"

#include "probe/mpi/receipts.h"
#include "telemetry/hash.h"

/* No ABI has a request with either value. */
enum {
    KEY_FREE = 0,
    KEY_HELD = 1,
};

enum {
    MAX_REACH = 256
};

/* Entry n is published as the segment's request n. */
static struct rw_mpi_request entries[RW_MAX_REQUESTS];
/* For each home position, how many entries a search must look at. Deleting then needs no tombstones. */
static uint32_t reaches[RW_MAX_REQUESTS];
static bool has_threads;

void rw_mpi_requests_expect_threads(void)
{
    has_threads = true;
}

static bool try_hold(struct rw_mpi_request *entry, rw_word key)
{
    if (__atomic_load_n(&entry->key, __ATOMIC_RELAXED) != key)
        return false;
    /* The new holder sees what the last one wrote before it stored the key. */
    if (has_threads)
        return __atomic_compare_exchange_n(&entry->key, &key, KEY_HELD, false, __ATOMIC_ACQUIRE,
                                           __ATOMIC_RELAXED);
    entry->key = KEY_HELD;
    return true;
}

struct rw_mpi_request *rw_mpi_request_hold(rw_word handle)
{
    uint32_t home = rw_hash_index(handle, RW_MAX_REQUESTS);
    uint32_t reach = handle > KEY_HELD ? __atomic_load_n(&reaches[home], __ATOMIC_RELAXED) : 0;
    for (uint32_t step = 0; step < reach; step++) {
        struct rw_mpi_request *entry = &entries[(home + step) % RW_MAX_REQUESTS];
        if (try_hold(entry, handle))
            return entry;
    }
    return NULL;
}

struct rw_mpi_request *rw_mpi_request_peek(rw_word handle)
{
    uint32_t home = rw_hash_index(handle, RW_MAX_REQUESTS);
    uint32_t reach = __atomic_load_n(&reaches[home], __ATOMIC_RELAXED);
    struct rw_mpi_request *held = NULL;
    for (uint32_t step = 0; handle > KEY_HELD && step < reach; step++) {
        struct rw_mpi_request *entry = &entries[(home + step) % RW_MAX_REQUESTS];
        rw_word key = __atomic_load_n(&entry->key, __ATOMIC_ACQUIRE);
        if (key == handle)
            return entry;
        if (key == KEY_HELD && __atomic_load_n(&entry->handle, __ATOMIC_ACQUIRE) == handle)
            held = entry;
    }
    return held;
}

void rw_mpi_request_release(struct rw_mpi_request *request)
{
    __atomic_store_n(&request->key, request->handle, __ATOMIC_RELEASE);
}

void rw_mpi_request_remove(struct rw_mpi_request *request)
{
    if (request->wildcard_comm)
        __atomic_fetch_sub(&request->wildcard_comm->users, 1, __ATOMIC_RELEASE);
    request->wildcard_comm = NULL;
    request->published->state = RW_REQUEST_FREE;
    __atomic_store_n(&request->handle, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&request->key, KEY_FREE, __ATOMIC_RELEASE);
}

void rw_mpi_request_abandon(const struct rw_writer *writer, struct rw_mpi_request *request)
{
    const struct rw_operation *operation = &request->published->operation;
    if (rw_mpi_request_is_active(request)) {
        if (operation->kind == RW_OP_RECEIVE)
            rw_channel_doubt(writer, operation);
        else if (operation->kind != RW_OP_OPAQUE)
            rw_writer_remember(writer, operation);
    }
    rw_mpi_request_remove(request);
}

static struct rw_mpi_request *hold_free_entry(rw_word handle)
{
    uint32_t home = rw_hash_index(handle, RW_MAX_REQUESTS);
    for (uint32_t step = 0; step < MAX_REACH; step++) {
        struct rw_mpi_request *entry = &entries[(home + step) % RW_MAX_REQUESTS];
        if (try_hold(entry, KEY_FREE)) {
            rw_raise(&reaches[home], step + 1);
            return entry;
        }
    }
    return NULL;
}

void rw_mpi_request_activate(const struct rw_writer *writer, const struct rw_mpi_request *request)
{
    /* Kept by slot, so that the order carries on when a later thread takes the slot over. */
    static struct {
        _Alignas(64) uint64_t count;
    } posted[RW_MAX_THREADS];
    request->published->order = ++posted[writer->slot].count;
    request->published->posted_by = writer->slot;
    request->published->state = RW_REQUEST_ACTIVE;
}

void rw_mpi_request_add(const struct rw_mpi_invocation *invocation, const struct rw_operation *operation,
                        struct rw_mpi_comm *wildcard_comm)
{
    const struct rw_writer *writer = invocation->writer;
    rw_word handle = rw_mpi_handle_at(invocation->arguments[invocation->call->request], 0);
    /* Libraries return one shared handle for every request that completed at once. */
    struct rw_mpi_request *request = rw_mpi_request_hold(handle);
    if (request)
        rw_mpi_request_abandon(writer, request);
    if (handle <= KEY_HELD || handle == rw_mpi_abi.request_null)
        return;

    request = hold_free_entry(handle);
    if (!request) {
        rw_segment_note_gap(writer->segment, RW_GAP_REQUESTS);
        /* Nothing will count this request's sends when it is started. */
        if (rw_mpi_has(invocation, RW_CALL_PERSISTS))
            rw_segment_note_gap(writer->segment, RW_GAP_UNTRACKED_CALL);
        return;
    }
    if (wildcard_comm)
        __atomic_fetch_add(&wildcard_comm->users, 1, __ATOMIC_RELAXED);
    request->wildcard_comm = wildcard_comm;
    request->persists = rw_mpi_has(invocation, RW_CALL_PERSISTS);
    request->published = &writer->segment->requests[request - entries];
    *request->published = (struct rw_request){.operation = *operation, .state = RW_REQUEST_INACTIVE};
    if (!request->persists)
        rw_mpi_request_activate(writer, request);
    __atomic_store_n(&request->handle, handle, __ATOMIC_RELEASE);
    rw_mpi_request_release(request);
}

static void count_outcome(const struct rw_writer *writer, const struct rw_mpi_request *request,
                          const void *status)
{
    struct rw_operation operation = request->published->operation;
    int was_cancelled = 0;
    if (operation.kind == RW_OP_RECEIVE && request->published->state == RW_REQUEST_CANCELLED) {
        if (!status || rw_mpi_abi.library.test_cancelled(status, &was_cancelled) != 0) {
            rw_channel_doubt(writer, &operation);
            return;
        }
    }
    if (was_cancelled || operation.kind == RW_OP_OPAQUE)
        return;
    if (operation.kind == RW_OP_RECEIVE)
        rw_mpi_count_receipt(writer, &operation, request->wildcard_comm, status);
    rw_writer_remember(writer, &operation);
}

void rw_mpi_request_complete(const struct rw_writer *writer, struct rw_mpi_request *request,
                             const void *status)
{
    if (rw_mpi_request_is_active(request))
        count_outcome(writer, request, status);
    if (request->persists) {
        request->published->state = RW_REQUEST_INACTIVE;
        rw_mpi_request_release(request);
    } else {
        rw_mpi_request_remove(request);
    }
}
