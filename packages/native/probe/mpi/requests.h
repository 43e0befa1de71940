/*
 * Open requests, by handle. Their keys and descriptions are in the segment, where layout.h explains the keys'
 * bits.
 *
 * A plain request, whose key is its handle alone, completes by raising one count and clearing its key. Where
 * threads call MPI at once, any of them may complete any request, and the library may hand a handle out again
 * before the thread that completed it is back in the probe. So there a thread holds an entry, hiding it from
 * searches, for as long as it is in a call that could complete it, and no request is plain.
 */
#ifndef RW_PROBE_MPI_REQUESTS_H
#define RW_PROBE_MPI_REQUESTS_H

#include "probe/mpi/routes.h"

/* What only a request that is not plain needs. */
struct rw_mpi_request {
    /* Set where the status is needed to tell the channel. The request is one of their users. */
    struct rw_mpi_members *members;
    bool persists;
    /* Where a receive would have counted when it was posted, or NULL. It may have been evicted since. */
    struct rw_channel *channel;
};

/* The channel on which a plain request counts when it completes. A send's is a spare one. */
RW_INTERNAL struct rw_channel *rw_mpi_request_channels[RW_MAX_REQUESTS + 1];

RW_SPECIALISED size_t rw_mpi_request_home(rw_word handle)
{
    return rw_hash_index32((uint32_t)handle, RW_MAX_REQUESTS);
}

/* Before any request is added. */
void rw_mpi_requests_start(struct rw_segment *segment);

/* Follows the request that a call has just returned, and takes over its members. */
void rw_mpi_request_add(struct rw_mpi_thread *self, rw_word handle, const struct rw_operation *operation,
                        struct rw_mpi_request request);

enum {
    /* In place of an entry: the probe has never heard of the handle. RW_NO_REQUEST is one that needs none. */
    RW_UNKNOWN_REQUEST = RW_NO_REQUEST + 1
};

/* Finds an entry that is not held, and holds it if there are threads. */
size_t rw_mpi_request_hold(struct rw_segment *segment, rw_word handle);
/* Holds nothing, and also finds an entry that is held. */
size_t rw_mpi_request_peek(const struct rw_segment *segment, rw_word handle);

/* Each of these lets go of a held entry. */
static inline void rw_mpi_request_release(struct rw_segment *segment, size_t entry)
{
    uint64_t *key = &segment->request_keys[entry];
    /* The next holder sees all that this one wrote. */
    if (entry < RW_NO_REQUEST)
        __atomic_store_n(key, __atomic_load_n(key, __ATOMIC_RELAXED) & ~RW_KEY_HELD, __ATOMIC_RELEASE);
}

/* `status` may be NULL. */
void rw_mpi_request_complete(struct rw_mpi_thread *self, size_t entry, const void *status);
/* For a request whose outcome will never be known. */
void rw_mpi_request_abandon(struct rw_mpi_thread *self, size_t entry);

/* Records that a persistent request has been started, by this thread, just now. */
void rw_mpi_request_restart(struct rw_mpi_thread *self, size_t entry);
void rw_mpi_request_cancel(struct rw_mpi_thread *self, size_t entry);

/* Whether the library may still be at work on the communicator, or with 0 on any. */
bool rw_mpi_may_have_open_operation(uint64_t comm);

/* Follows the thread's current call as a plain request, in an entry that is free. A send has no channel. */
RW_SPECIALISED void rw_mpi_request_add_plain(struct rw_mpi_thread *self, struct rw_thread *thread,
                                             size_t entry, rw_word handle, struct rw_channel *channel)
{
    struct rw_segment *segment = self->writer.segment;
    segment->request_keys[entry] = handle;
    rw_mpi_request_channels[entry] = channel ? channel : &self->spare_channel;
    if (channel)
        rw_channel_expect(channel, thread);
    struct rw_request *request = &segment->requests[entry];
    RW_KEEP(request);
    request->order = thread->recent_count++;
    struct rw_loaded_operation operation = rw_operation_load(&thread->operations[0]);
    rw_operation_store(&self->writer.recent[request->order % RW_RECENT_OPERATIONS], operation);
    rw_operation_store(&request->operation, operation);
}

/* What rw_mpi_finish_plain_post does where the handle's home is taken, or there are threads. */
int rw_mpi_finish_post(struct rw_mpi_thread *self, rw_word handle, struct rw_channel *channel);

/* Follows the send, or the exact receive on `channel`, that has just been posted, and closes the write.
 * Returns 0. */
RW_SPECIALISED int rw_mpi_finish_plain_post(const struct rw_mpi_invocation *invocation,
                                            struct rw_channel *channel)
{
    struct rw_mpi_thread *self = invocation->self;
    const struct rw_segment *segment = self->writer.segment;
    rw_word handle =
        rw_mpi_handle_at(invocation->arguments[invocation->call->request], 0, invocation->handle_bytes);
    size_t entry = rw_mpi_request_home(handle);
    RW_KEEP(entry);
    if (RW_UNLIKELY(rw_mpi_has_threads))
        return rw_mpi_finish_post(self, handle, channel);
    if (RW_LIKELY(segment->request_keys[entry] == 0)) {
        rw_mpi_request_add_plain(self, invocation->thread, entry, handle, channel);
        return rw_mpi_finish(invocation, 0);
    }
    RW_RELOAD();
    if (channel || segment->request_keys[entry] != (handle | RW_KEY_SHARED))
        return rw_mpi_finish_post(self, handle, channel);
    rw_mpi_remember(invocation, 0);
    return rw_mpi_finish(invocation, 0);
}

RW_SPECIALISED bool rw_mpi_request_is_plain(const struct rw_segment *segment, size_t entry)
{
    return rw_peek(&segment->request_keys[entry]) - 1 < RW_KEY_HANDLE && rw_mpi_request_channels[entry];
}

RW_SPECIALISED void rw_mpi_request_complete_plain(struct rw_segment *segment, size_t entry)
{
    rw_mpi_request_channels[entry]->received++;
    segment->request_keys[entry] = 0;
}

#endif
