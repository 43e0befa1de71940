#include "probe/mpi/await.h"

#include "probe/mpi/handlers.h"

bool rw_mpi_awaits_any(const struct rw_segment *segment, const uint16_t *entries, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (entries[index] != RW_NO_REQUEST && __atomic_load_n(&segment->requests[entries[index]].state,
                                                               __ATOMIC_RELAXED) != RW_REQUEST_INACTIVE)
            return true;
    }
    return false;
}

/* Statuses come in the order in which the requests are reported. */
void rw_mpi_settle_requests(struct rw_mpi_thread *self, const struct rw_mpi_awaited *awaited)
{
    /* A call that an error handler made meanwhile may have had more room, but never less. */
    uint16_t *entries = self->entries;
    for (size_t nth = 0; nth < awaited->done && nth < awaited->count; nth++) {
        size_t index = awaited->indices ? (size_t)awaited->indices[nth] : nth;
        if (index >= awaited->count)
            continue;
        if (rw_mpi_request_is_plain(self->writer.segment, entries[index]))
            rw_mpi_request_complete_plain(self->writer.segment, entries[index]);
        else if (entries[index] != RW_NO_REQUEST)
            rw_mpi_request_complete(self, entries[index], awaited->statuses + nth * rw_mpi_abi.status_bytes);
        entries[index] = RW_NO_REQUEST;
    }
    for (size_t index = 0; index < awaited->count && (awaited->has_failed || rw_mpi_has_threads); index++) {
        if (awaited->has_failed)
            rw_mpi_request_abandon(self, entries[index]);
        else
            rw_mpi_request_release(self->writer.segment, entries[index]);
    }
}

int rw_mpi_await(struct rw_mpi_invocation *invocation)
{
    size_t count = rw_mpi_request_count(invocation);
    if (count <= INT32_MAX && !rw_mpi_thread_reserve(invocation->self, (uint32_t)count))
        rw_mpi_forbid_proofs(RW_CAUSE_NO_MEMORY);
    if (rw_mpi_can_await(invocation))
        return rw_mpi_await_inline(invocation);
    /* A test of no requests at all is no progress. */
    return count == 0 ? rw_mpi_forward(invocation) : rw_mpi_opaque(invocation);
}
