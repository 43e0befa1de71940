/* The wait and test families: one handler, told by the call's row which requests ended and where their
 * statuses are. */
#ifndef RW_PROBE_MPI_AWAIT_H
#define RW_PROBE_MPI_AWAIT_H

#include "probe/mpi/requests.h"

/* What a call's requests turned out to be, other than plain. */
enum {
    RW_AWAITS_SPECIAL = 1,
    /* Counted in the bits from here up. */
    RW_AWAITS_UNKNOWN = 2,
};

/* All that a call with such requests needs once it has returned. */
struct rw_mpi_awaited {
    size_t count;
    /* How many the call reports as complete; which, or NULL for the first so many; and their statuses. */
    size_t done;
    const int *indices;
    const char *statuses;
    bool has_failed;
};

void rw_mpi_settle_requests(struct rw_mpi_thread *self, const struct rw_mpi_awaited *awaited);

/* Whether any of the requests is one that could have been waited for. */
bool rw_mpi_awaits_any(const struct rw_segment *segment, const uint16_t *entries, size_t count);

RW_SPECIALISED size_t rw_mpi_request_count(const struct rw_mpi_invocation *invocation)
{
    return invocation->call->count ? (uint32_t)rw_mpi_int(invocation, invocation->call->count) : 1;
}

/* A negative count or a null array is for the library to refuse. */
RW_SPECIALISED bool rw_mpi_can_await(const struct rw_mpi_invocation *invocation)
{
    return invocation->arguments[invocation->call->request] &&
           (!invocation->call->count || rw_mpi_request_count(invocation) <= invocation->self->room);
}

/* Finds the entry of one request, and adds to `kinds`. */
RW_SPECIALISED size_t rw_mpi_find_awaited(struct rw_segment *segment, rw_word handle, uint64_t *kinds)
{
    size_t entry = rw_mpi_request_home(handle);
    uint64_t key = __atomic_load_n(&segment->request_keys[entry], __ATOMIC_RELAXED);
    if (RW_LIKELY(key == handle))
        return entry;
    if (key == (handle | RW_KEY_SHARED))
        return RW_NO_REQUEST;
    bool is_found = key == (handle | RW_KEY_SPECIAL) ||
                    (key == (handle | RW_KEY_SPECIAL | RW_KEY_THREADED) &&
                     __atomic_compare_exchange_n(&segment->request_keys[entry], &key, key | RW_KEY_HELD,
                                                 false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
    if (!is_found) {
        entry = rw_mpi_request_hold(segment, handle);
        if (entry == RW_NO_REQUEST ||
            (entry < RW_NO_REQUEST && rw_peek(&segment->request_keys[entry]) == handle))
            return entry;
    }
    *kinds = (*kinds | RW_AWAITS_SPECIAL) + (entry == RW_UNKNOWN_REQUEST ? RW_AWAITS_UNKNOWN : 0);
    return entry < RW_NO_REQUEST ? entry : RW_NO_REQUEST;
}

RW_SPECIALISED void rw_mpi_show_requests(const struct rw_mpi_invocation *invocation, size_t only_entry,
                                         enum rw_thread_state state, uint32_t unknown_count)
{
    struct rw_operation *shown = &invocation->thread->operations[0];
    shown->sequence = only_entry;
    shown->site = invocation->site;
    shown->call = invocation->call->id;
    shown->kind = RW_OP_REQUESTS;
    shown->needs = RW_NEEDS_NOBODY;
    invocation->thread->shape =
        (struct rw_call_shape){(uint8_t)state, invocation->call->indices != 0, 1, unknown_count};
}

/* Marks the requests as awaited, and shows the call. `version` is the one that the thread has while it waits.
 */
RW_SPECIALISED uint64_t rw_mpi_show_wait(struct rw_mpi_invocation *invocation, uint64_t version,
                                         enum rw_thread_state state)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_mpi_thread *self = invocation->self;
    struct rw_segment *segment = self->writer.segment;
    uint16_t *entries = self->entries;
    rw_word requests = invocation->arguments[call->request];
    size_t count = rw_mpi_request_count(invocation);
    size_t entry = RW_NO_REQUEST;
    uint64_t kinds = 0;
    for (size_t index = 0; index < count; index++) {
        rw_word handle = rw_mpi_has(invocation, RW_CALL_REQUEST_BY_VALUE)
                             ? rw_mpi_handle(requests, invocation->handle_bytes)
                             : rw_mpi_handle_at(requests, index, invocation->handle_bytes);
        entry = rw_mpi_find_awaited(segment, handle, &kinds);
        __atomic_store_n(&segment->wait_marks[entry], version, __ATOMIC_RELAXED);
        entries[index] = (uint16_t)entry;
    }

    rw_mpi_show_requests(invocation, count == 1 ? entry : RW_NO_REQUEST, state,
                         (uint32_t)(kinds / RW_AWAITS_UNKNOWN));
    if (kinds && rw_mpi_ignores_status(invocation))
        invocation->arguments[call->status] = (rw_word)self->statuses;
    return kinds;
}

/* How many requests the call reports as complete. "None were active" is a negative count or index. */
RW_SPECIALISED size_t rw_mpi_count_done(const struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_call *call = invocation->call;
    if (call->found && !rw_mpi_int_at(invocation, call->found))
        return 0;
    if (call->done_count)
        return rw_mpi_int_at(invocation, call->done_count) > 0
                   ? (size_t)rw_mpi_int_at(invocation, call->done_count)
                   : 0;
    return call->indices ? rw_mpi_int_at(invocation, call->indices) >= 0 : rw_mpi_request_count(invocation);
}

RW_SPECIALISED void rw_mpi_settle(const struct rw_mpi_invocation *invocation, uint64_t kinds, size_t done,
                                  int result)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_mpi_thread *self = invocation->self;
    const uint16_t *entries = self->entries;
    const int *indices = call->indices ? (const int *)invocation->arguments[call->indices] : NULL;
    size_t count = rw_mpi_request_count(invocation);
    if (rw_mpi_has(invocation, RW_CALL_PEEKS))
        done = 0;
    if (RW_UNLIKELY(kinds || result != 0)) {
        const char *statuses = (const char *)invocation->arguments[call->status];
        rw_mpi_settle_requests(self, &(struct rw_mpi_awaited){count, done, indices, statuses, result != 0});
        return;
    }
    struct rw_segment *segment = self->writer.segment;
    for (size_t nth = 0; nth < done; nth++) {
        size_t index = indices ? (size_t)indices[nth] : nth;
        /* Threads share the spare entry, and with threads every other request is special. */
        if ((!indices || index < count) && entries[index] != RW_NO_REQUEST)
            rw_mpi_request_complete_plain(segment, entries[index]);
    }
}

RW_SPECIALISED int rw_mpi_await_inline(struct rw_mpi_invocation *invocation)
{
    struct rw_thread *thread = invocation->thread;
    if (!rw_mpi_has(invocation, RW_CALL_POLLS)) {
        rw_thread_begin(thread);
        uint64_t kinds = rw_mpi_show_wait(invocation, thread->version + 1, RW_THREAD_BLOCKED);
        int result = rw_mpi_run(invocation);
        rw_mpi_settle(invocation, kinds, result == 0 ? rw_mpi_count_done(invocation) : 0, result);
        return rw_mpi_finish(invocation, result);
    }

    uint64_t kinds = rw_mpi_show_wait(invocation, thread->version, RW_THREAD_POLLING);
    int result = rw_mpi_forward_inline(invocation);
    size_t done = result == 0 ? rw_mpi_count_done(invocation) : 0;
    /* Testing requests that completed long ago is no progress either. */
    bool is_empty =
        done == 0 || (kinds < RW_AWAITS_UNKNOWN &&
                      !rw_mpi_awaits_any(invocation->self->writer.segment, invocation->self->entries,
                                         rw_mpi_request_count(invocation)));
    if (RW_LIKELY(result == 0 && is_empty)) {
        for (size_t index = 0; rw_mpi_has_threads && index < rw_mpi_request_count(invocation); index++)
            rw_mpi_request_release(invocation->self->writer.segment, invocation->self->entries[index]);
        rw_thread_leave_poll(thread);
        return 0;
    }
    rw_mpi_note_return(invocation, result);
    rw_mpi_settle(invocation, kinds, done, result);
    return rw_mpi_finish(invocation, result);
}

#endif
