/* Calls that are shown, but whose partners are not followed. */
#include "probe/exit_reason.h"
#include "probe/mpi/handlers.h"
#include "probe/mpi/handles.h"

int rw_mpi_opaque(struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    operation.bytes = rw_mpi_bytes(invocation, RW_RECEIVE);
    int result = rw_mpi_run_as(invocation, &operation, RW_THREAD_BLOCKED);
    rw_writer_remember(&invocation->self->writer, &operation);
    return rw_mpi_finish(invocation, result);
}

int rw_mpi_link(struct rw_mpi_invocation *invocation)
{
    struct rw_segment *segment = invocation->self->writer.segment;
    rw_segment_note_gap(segment, RW_GAP_DYNAMIC_PROCESSES);
    rw_segment_note_link(segment, invocation->call->kind);
    return invocation->call->comm ? rw_mpi_collective(invocation) : rw_mpi_opaque(invocation);
}

int rw_mpi_abort(struct rw_mpi_invocation *invocation)
{
    rw_exit_reason_record(RW_EXIT_REASON_ABORT, rw_mpi_int(invocation, 2));
    return rw_mpi_opaque(invocation);
}
