#include "probe/mpi/requests.h"

enum {
    MAX_REACH = 256
};

static struct rw_channel spare_channel;
struct rw_channel *rw_mpi_request_channels[RW_MAX_REQUESTS + 1] = {[RW_NO_REQUEST] = &spare_channel};

static struct rw_mpi_request details[RW_MAX_REQUESTS];
/* For each home position, how many entries after it a search must look at. Deleting then needs no tombstones.
 */
static uint32_t reaches[RW_MAX_REQUESTS];
/* The program has freed a request that was still active, or the table had no room for one. */
static bool has_lost_requests;

static uint64_t key_at(const struct rw_segment *segment, size_t entry)
{
    return __atomic_load_n(&segment->request_keys[entry], __ATOMIC_ACQUIRE);
}

/* The next holder sees all that this one wrote. */
static void set_key(struct rw_segment *segment, size_t entry, uint64_t key)
{
    __atomic_store_n(&segment->request_keys[entry], key, __ATOMIC_RELEASE);
}

static bool replace_key(struct rw_segment *segment, size_t entry, uint64_t seen, uint64_t key)
{
    if (rw_mpi_has_threads)
        return __atomic_compare_exchange_n(&segment->request_keys[entry], &seen, key, false, __ATOMIC_ACQUIRE,
                                           __ATOMIC_RELAXED);
    segment->request_keys[entry] = key;
    return true;
}

void rw_mpi_requests_start(struct rw_segment *segment)
{
    set_key(segment, rw_mpi_request_home(rw_mpi_abi.request_null), rw_mpi_abi.request_null | RW_KEY_SHARED);
}

static size_t search(const struct rw_segment *segment, struct rw_segment *holding, rw_word handle)
{
    size_t home = rw_mpi_request_home(handle);
    uint32_t reach = __atomic_load_n(&reaches[home], __ATOMIC_RELAXED);
    size_t held = RW_UNKNOWN_REQUEST;
    for (uint32_t step = 0; handle && step <= reach; step++) {
        size_t entry = (home + step) % RW_MAX_REQUESTS;
        uint64_t key = key_at(segment, entry);
        if ((key & RW_KEY_HANDLE) != (handle & RW_KEY_HANDLE))
            continue;
        if (key & RW_KEY_SHARED)
            return RW_NO_REQUEST;
        if (key & RW_KEY_HELD)
            held = entry;
        else if (!holding || !(key & RW_KEY_THREADED) || replace_key(holding, entry, key, key | RW_KEY_HELD))
            return entry;
    }
    return holding ? RW_UNKNOWN_REQUEST : held;
}

size_t rw_mpi_request_hold(struct rw_segment *segment, rw_word handle)
{
    return search(segment, segment, handle);
}

size_t rw_mpi_request_peek(const struct rw_segment *segment, rw_word handle)
{
    return search(segment, NULL, handle);
}

/* From here on it is counted by a search for its channel, so that need no longer be kept for it. */
static void make_special(struct rw_segment *segment, size_t entry)
{
    uint64_t key = key_at(segment, entry);
    if (key == 0 || key & RW_KEY_SPECIAL || !rw_mpi_request_channels[entry])
        return;
    rw_mpi_request_channels[entry]->expected--;
    set_key(segment, entry, key | RW_KEY_SPECIAL);
}

static void remove_entry(struct rw_segment *segment, size_t entry, uint64_t key)
{
    struct rw_mpi_members *members = details[entry].members;
    details[entry] = (struct rw_mpi_request){0};
    __atomic_store_n(&segment->requests[entry].state, RW_REQUEST_ACTIVE, __ATOMIC_RELAXED);
    set_key(segment, entry, key);
    if (members)
        rw_mpi_members_release(members);
}

/* The request's record among this thread's recent operations, if that is where it still is. */
static struct rw_operation *record_of(const struct rw_mpi_thread *self, const struct rw_request *request)
{
    bool is_there = self->writer.thread->recent_count - 1 - request->order < RW_RECENT_OPERATIONS;
    return is_there ? &self->writer.recent[request->order % RW_RECENT_OPERATIONS] : NULL;
}

static bool is_active(const struct rw_request *request)
{
    return __atomic_load_n(&request->state, __ATOMIC_RELAXED) != RW_REQUEST_INACTIVE;
}

static void give_up(struct rw_mpi_thread *self, const struct rw_operation *operation)
{
    if (operation->kind == RW_OP_RECEIVE && operation->peer != RW_NONE)
        rw_channel_mark_doubtful(&self->writer, operation);
}

void rw_mpi_request_abandon(struct rw_mpi_thread *self, size_t entry)
{
    struct rw_segment *segment = self->writer.segment;
    if (entry >= RW_NO_REQUEST || key_at(segment, entry) == 0)
        return;
    make_special(segment, entry);
    if (is_active(&segment->requests[entry])) {
        give_up(self, &segment->requests[entry].operation);
        __atomic_store_n(&has_lost_requests, true, __ATOMIC_RELAXED);
    }
    remove_entry(segment, entry, 0);
}

static size_t hold_free_entry(struct rw_segment *segment, rw_word handle)
{
    size_t home = rw_mpi_request_home(handle);
    for (uint32_t step = 0; handle && step < MAX_REACH; step++) {
        size_t entry = (home + step) % RW_MAX_REQUESTS;
        if (key_at(segment, entry) == 0 && replace_key(segment, entry, 0, RW_KEY_HELD | RW_KEY_SPECIAL)) {
            rw_raise(&reaches[home], step);
            return entry;
        }
    }
    return RW_UNKNOWN_REQUEST;
}

static void activate(struct rw_mpi_thread *self, struct rw_request *request)
{
    request->order = self->writer.thread->recent_count;
    __atomic_store_n(&request->state, RW_REQUEST_ACTIVE, __ATOMIC_RELAXED);
    rw_writer_remember(&self->writer, &request->operation);
}

/*
 * A handle that comes back while it is still open is one that the library shares among all the requests that
 * completed at once. Returns RW_NO_REQUEST for such a handle, and otherwise a held entry or none.
 */
static size_t hold_entry_for(struct rw_mpi_thread *self, rw_word handle)
{
    struct rw_segment *segment = self->writer.segment;
    size_t entry = rw_mpi_request_hold(segment, handle);
    if (entry >= RW_NO_REQUEST)
        return entry == RW_NO_REQUEST ? entry : hold_free_entry(segment, handle);
    make_special(segment, entry);
    give_up(self, &segment->requests[entry].operation);
    remove_entry(segment, entry, handle | RW_KEY_SHARED);
    return RW_NO_REQUEST;
}

void rw_mpi_request_add(struct rw_mpi_thread *self, rw_word handle, const struct rw_operation *operation,
                        struct rw_mpi_request request)
{
    struct rw_segment *segment = self->writer.segment;
    size_t entry = handle <= RW_KEY_HANDLE ? hold_entry_for(self, handle) : RW_UNKNOWN_REQUEST;
    if (entry == RW_UNKNOWN_REQUEST) {
        rw_segment_note_gap(segment, RW_GAP_REQUESTS);
        __atomic_store_n(&has_lost_requests, true, __ATOMIC_RELAXED);
    }
    if (entry >= RW_NO_REQUEST) {
        if (entry == RW_NO_REQUEST && !request.persists) {
            give_up(self, operation);
            rw_writer_remember(&self->writer, operation);
        }
        rw_mpi_members_release(request.members);
        return;
    }

    details[entry] = request;
    segment->requests[entry] =
        (struct rw_request){*operation, self->writer.thread->recent_count, RW_REQUEST_INACTIVE};
    __atomic_store_n(&segment->wait_marks[entry], 0, __ATOMIC_RELAXED);
    if (!request.persists)
        activate(self, &segment->requests[entry]);
    set_key(segment, entry, handle | RW_KEY_SPECIAL | (rw_mpi_has_threads ? RW_KEY_THREADED : 0));
}

int rw_mpi_finish_post(struct rw_mpi_thread *self, rw_word handle, struct rw_channel *channel)
{
    struct rw_segment *segment = self->writer.segment;
    struct rw_thread *thread = self->writer.thread;
    bool can_be_plain = !rw_mpi_has_threads && handle <= RW_KEY_HANDLE &&
                        rw_mpi_request_peek(segment, handle) == RW_UNKNOWN_REQUEST;
    size_t entry = can_be_plain ? hold_free_entry(segment, handle) : RW_UNKNOWN_REQUEST;
    if (entry < RW_NO_REQUEST)
        rw_mpi_request_add_plain(self, thread, entry, handle, channel);
    else
        rw_mpi_request_add(self, handle, &thread->operations[0], (struct rw_mpi_request){.channel = channel});
    rw_thread_complete(thread);
    return 0;
}

static bool is_send(const struct rw_operation *operation)
{
    return operation->kind == RW_OP_SEND || operation->kind == RW_OP_SYNCHRONOUS_SEND ||
           operation->kind == RW_OP_BUFFERED_SEND;
}

void rw_mpi_request_restart(struct rw_mpi_thread *self, size_t entry)
{
    struct rw_request *request = &self->writer.segment->requests[entry];
    struct rw_operation *operation = &request->operation;
    if (is_send(operation))
        operation->sequence = rw_mpi_count_send(self, operation);
    if (operation->kind == RW_OP_PERSISTENT_COLLECTIVE && operation->tag < INT32_MAX)
        operation->tag++;
    activate(self, request);
}

void rw_mpi_request_cancel(struct rw_mpi_thread *self, size_t entry)
{
    struct rw_request *request = &self->writer.segment->requests[entry];
    if (!is_active(request))
        return;
    make_special(self->writer.segment, entry);
    if (is_send(&request->operation) && request->operation.peer >= 0)
        rw_channel_mark_doubtful(&self->writer, &request->operation);
    __atomic_store_n(&request->state, RW_REQUEST_CANCELLED, __ATOMIC_RELAXED);
}

/* Saves the search where the thread that posted an exact receive also completes it. */
static bool count_on_known_channel(const struct rw_mpi_thread *self, size_t entry)
{
    const struct rw_request *request = &self->writer.segment->requests[entry];
    struct rw_channel *channel = details[entry].channel;
    bool is_known = channel && __atomic_load_n(&request->state, __ATOMIC_RELAXED) == RW_REQUEST_ACTIVE &&
                    __atomic_load_n(&channel->owner, __ATOMIC_RELAXED) == self->writer.slot + 1 &&
                    rw_channel_is_for(channel, &request->operation);
    if (is_known)
        rw_channel_add_receive(channel, self->writer.thread);
    return is_known;
}

__attribute__((noinline)) static void count_receive(struct rw_mpi_thread *self, size_t entry,
                                                    const void *status)
{
    const struct rw_request *request = &self->writer.segment->requests[entry];
    struct rw_operation receive = request->operation;
    struct rw_operation *record = record_of(self, request);
    int was_cancelled = 0;
    if (__atomic_load_n(&request->state, __ATOMIC_RELAXED) == RW_REQUEST_CANCELLED &&
        (!status || rw_mpi_abi.library.test_cancelled(status, &was_cancelled) != 0)) {
        give_up(self, &receive);
        return;
    }
    if (was_cancelled)
        receive.peer = RW_NONE;
    else
        rw_mpi_count_receipt(self, &receive, details[entry].members, status);
    if (record)
        *record = receive;
}

void rw_mpi_request_complete(struct rw_mpi_thread *self, size_t entry, const void *status)
{
    struct rw_segment *segment = self->writer.segment;
    if (entry >= RW_NO_REQUEST || key_at(segment, entry) == 0)
        return;
    struct rw_request *request = &segment->requests[entry];
    if (rw_mpi_request_is_plain(segment, entry)) {
        rw_mpi_request_complete_plain(segment, entry);
        return;
    }
    if (is_active(request) && request->operation.kind == RW_OP_RECEIVE &&
        !count_on_known_channel(self, entry))
        count_receive(self, entry, status);
    if (details[entry].persists) {
        __atomic_store_n(&request->state, RW_REQUEST_INACTIVE, __ATOMIC_RELAXED);
        rw_mpi_request_release(segment, entry);
    } else {
        remove_entry(segment, entry, 0);
    }
}

/* Other threads' entries may change meanwhile. The program does not use a communicator while it frees it. */
__attribute__((no_sanitize("thread"))) bool rw_mpi_may_have_open_operation(uint64_t comm)
{
    const struct rw_segment *segment = rw_process_segment;
    for (size_t entry = 0; segment && entry < RW_MAX_REQUESTS; entry++) {
        uint64_t key = key_at(segment, entry);
        if (key != 0 && !(key & RW_KEY_SHARED) && (!comm || segment->requests[entry].operation.comm == comm))
            return true;
    }
    return __atomic_load_n(&has_lost_requests, __ATOMIC_RELAXED);
}
