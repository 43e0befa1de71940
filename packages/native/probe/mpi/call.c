#include "probe/mpi/call.h"

#include "probe/mpi/handles.h"

const struct rw_mpi_call rw_mpi_calls[RW_MPI_CALL_COUNT] = {
#define CALL RW_MPI_ROW
#include "probe/mpi/calls.def"
};

int rw_mpi_forward(const struct rw_mpi_invocation *invocation)
{
    return rw_mpi_forward_inline(invocation);
}

int rw_mpi_opaque(struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    operation.bytes = rw_mpi_bytes(invocation, RW_RECEIVE);
    if (rw_mpi_has(invocation, RW_CALL_CONNECTS))
        rw_segment_note_gap(invocation->self->writer.segment, RW_GAP_DYNAMIC_PROCESSES);

    int result = rw_mpi_run_as(invocation, &operation, RW_THREAD_BLOCKED);
    rw_writer_remember(&invocation->self->writer, &operation);
    return rw_mpi_finish(invocation, result);
}
