/*
 * The commonest waits, which need less than await.h does: for one request, and for all of several plain ones.
 * Neither is used where threads call MPI at once, since every key there has RW_KEY_THREADED.
 */
#ifndef RW_PROBE_MPI_AWAIT_PLAIN_H
#define RW_PROBE_MPI_AWAIT_PLAIN_H

#include "probe/mpi/await.h"

/* Each records the return of the thread's call for one request, which is over or has failed, and hands it on.
 */
int rw_mpi_finish_poll(int result);
int rw_mpi_finish_wait(int result);

/* The same for a wait for the thread's first `count` entries that has failed. */
int rw_mpi_finish_failed_wait(struct rw_mpi_thread *self, size_t count, int result);

RW_SPECIALISED int rw_mpi_await_entry(struct rw_mpi_invocation *invocation, struct rw_segment *segment,
                                      size_t entry, bool is_plain)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_thread *thread = invocation->thread;
    if (rw_mpi_has(invocation, RW_CALL_POLLS)) {
        segment->wait_marks[entry] = thread->version;
        rw_mpi_show_requests(invocation, entry, RW_THREAD_POLLING, 0);
        int result = rw_mpi_forward_inline(invocation);
        if (RW_UNLIKELY(result != 0 ||
                        rw_mpi_int_at(invocation, call->found ? call->found : call->done_count)))
            return rw_mpi_finish_poll(result);
        rw_thread_leave_poll(thread);
        RW_RELOAD();
        return result;
    }

    rw_thread_begin(thread);
    segment->wait_marks[entry] = thread->version + 1;
    rw_mpi_show_requests(invocation, entry, RW_THREAD_BLOCKED, 0);
    int result = rw_mpi_try(invocation);
    if (RW_UNLIKELY(result != 0) || !is_plain)
        return rw_mpi_finish_wait(result);
    rw_mpi_request_complete_plain(segment, entry);
    return rw_mpi_finish(invocation, 0);
}

/* Whether the call has one request, and that lies at its home. */
RW_SPECIALISED bool rw_mpi_find_one(struct rw_mpi_invocation *invocation)
{
    rw_word requests = invocation->arguments[invocation->call->request];
    if (RW_UNLIKELY(rw_mpi_request_count(invocation) != 1))
        return false;
    if (RW_UNLIKELY(!requests))
        return false;
    rw_word handle = rw_mpi_handle_at(requests, 0, invocation->handle_bytes);
    invocation->request.entry = rw_mpi_request_home(handle);
    RW_KEEP(invocation->request.entry);
    invocation->request.flags = 0;
    if (RW_LIKELY(rw_peek(&rw_process_segment->request_keys[invocation->request.entry]) == handle))
        return true;
    RW_RELOAD();
    RW_KEEP(invocation->request.entry);
    invocation->request.flags = rw_peek(&rw_process_segment->request_keys[invocation->request.entry]) ^
                                rw_mpi_handle_at(requests, 0, invocation->handle_bytes);
    return RW_LIKELY(invocation->request.flags == RW_KEY_SPECIAL) ||
           (invocation->request.flags == RW_KEY_SHARED && !rw_mpi_has_threads);
}

RW_SPECIALISED int rw_mpi_await_one(struct rw_mpi_invocation *invocation)
{
    if (RW_LIKELY(invocation->request.flags == 0))
        return rw_mpi_await_entry(invocation, rw_process_segment, invocation->request.entry, true);
    if (invocation->request.flags == RW_KEY_SHARED)
        return rw_mpi_await_entry(invocation, rw_process_segment, RW_NO_REQUEST, true);
    RW_RELOAD();
    invocation->self = rw_this_thread.mpi;
    invocation->self->status = rw_mpi_ensure_status(invocation);
    return rw_mpi_await_entry(invocation, rw_process_segment, invocation->request.entry, false);
}

/*
 * Whether each request is plain or needs no entry. It lists the plain ones, and marks them with the version
 * that the thread will have while it waits.
 */
RW_SPECIALISED bool rw_mpi_find_all_plain(struct rw_mpi_invocation *invocation)
{
    if (RW_UNLIKELY(!rw_mpi_can_await(invocation) || rw_mpi_has_threads))
        return false;
    struct rw_segment *segment = invocation->self->writer.segment;
    const uint64_t *keys = segment->request_keys;
    uint64_t *marks = segment->wait_marks;
    RW_KEEP(keys);
    RW_KEEP(marks);
    rw_word requests = invocation->arguments[invocation->call->request];
    uint64_t version = invocation->thread->version + 2;
    uint16_t *next = invocation->self->entries;
    rw_word end = requests + rw_mpi_request_count(invocation) * invocation->handle_bytes;
#pragma GCC unroll 4
    for (; requests != end; requests += invocation->handle_bytes) {
        rw_word handle = rw_mpi_handle_at(requests, 0, invocation->handle_bytes);
        size_t entry = rw_mpi_request_home(handle);
        RW_KEEP(entry);
        if (RW_UNLIKELY(keys[entry] != handle)) {
            RW_RELOAD();
            if (RW_LIKELY(keys[entry] == (handle | RW_KEY_SHARED)))
                continue;
            /* Nearly every request whose home was taken lies next to it. The spare entry's key is 0. */
            if (keys[++entry] != handle)
                return false;
        }
        marks[entry] = version;
        *next++ = (uint16_t)entry;
    }
    invocation->plain_count = (size_t)(next - invocation->self->entries);
    return true;
}

RW_SPECIALISED int rw_mpi_await_all_plain(struct rw_mpi_invocation *invocation)
{
    const uint16_t *entries = invocation->self->entries;
    size_t count = invocation->plain_count;
    bool is_alone = count == 1 && rw_mpi_request_count(invocation) == 1;
    rw_thread_begin(invocation->thread);
    rw_mpi_show_requests(invocation, is_alone ? entries[0] : RW_NO_REQUEST, RW_THREAD_BLOCKED, 0);
    int result = rw_mpi_try(invocation);
    if (RW_UNLIKELY(result != 0))
        return rw_mpi_finish_failed_wait(invocation->self, count, result);
    struct rw_segment *segment = invocation->self->writer.segment;
#pragma GCC unroll 4
    for (const uint16_t *end = entries + count; entries != end; entries++)
        rw_mpi_request_complete_plain(segment, *entries);
    return rw_mpi_finish(invocation, 0);
}

#endif
