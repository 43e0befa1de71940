#include "probe/mpi/await_plain.h"

/* It comes back from the segment, and so is checked. */
static uint16_t shown_entry(const struct rw_thread *thread)
{
    uint64_t entry = thread->operations[0].sequence;
    return entry < RW_NO_REQUEST ? (uint16_t)entry : RW_NO_REQUEST;
}

/* In both, a child that a signal handler forked during the call has no thread. */
int rw_mpi_finish_wait(int result)
{
    struct rw_mpi_thread *self = rw_this_thread.mpi;
    if (!self)
        return rw_mpi_program_result(result);
    struct rw_thread *thread = self->writer.thread;
    if (result != 0) {
        self->entries[0] = shown_entry(thread);
        return rw_mpi_finish_failed_wait(self, 1, result);
    }
    rw_mpi_request_complete(self, shown_entry(thread), self->status);
    rw_thread_complete(thread);
    return 0;
}

int rw_mpi_finish_poll(int result)
{
    struct rw_mpi_thread *self = rw_this_thread.mpi;
    if (!self)
        return rw_mpi_program_result(result);
    struct rw_thread *thread = self->writer.thread;
    uint16_t entry = shown_entry(thread);
    if (result == 0 && !rw_mpi_awaits_any(self->writer.segment, &entry, 1)) {
        rw_thread_leave_poll(thread);
        return 0;
    }
    rw_thread_begin(thread);
    return rw_mpi_finish_wait(result);
}

int rw_mpi_finish_failed_wait(struct rw_mpi_thread *self, size_t count, int result)
{
    rw_mpi_settle_requests(self, &(struct rw_mpi_awaited){.count = count, .has_failed = true});
    return rw_mpi_finish_failed(self->writer.thread, result);
}
