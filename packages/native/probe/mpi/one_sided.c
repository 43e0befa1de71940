/* One-sided calls. A library may take a lock in any of them, so a lock counts as the rank's from when it is
 * asked for. */
#include "probe/mpi/members.h"
#include "telemetry/epochs.h"

#include <stdlib.h>

/* A call with no target has RW_ANY. One with MPI_PROC_NULL, or on an unknown window, is opaque. */
static struct rw_operation describe(const struct rw_mpi_invocation *invocation, enum rw_operation_kind kind)
{
    const struct rw_mpi_comm *window = rw_mpi_comm_of(invocation);
    rw_position target = invocation->call->target;
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    if (window)
        operation.peer = target ? rw_mpi_comm_peer(window, rw_mpi_int(invocation, target)) : RW_ANY;
    if (window && operation.peer != RW_NONE) {
        operation.kind = (uint8_t)kind;
        operation.comm = window->id;
    }
    return operation;
}

static int run(const struct rw_mpi_invocation *invocation, const struct rw_operation *operation)
{
    int result = rw_mpi_run_as(invocation, operation, RW_THREAD_BLOCKED);
    rw_writer_remember(invocation->writer, operation);
    return result;
}

int rw_mpi_access(struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = describe(invocation, RW_OP_ONE_SIDED);
    return rw_mpi_finish(invocation, run(invocation, &operation));
}

int rw_mpi_lock(struct rw_mpi_invocation *invocation)
{
    struct rw_segment *segment = invocation->writer->segment;
    struct rw_operation operation = describe(invocation, RW_OP_ONE_SIDED);
    rw_position mode = invocation->call->mode;
    bool is_exclusive = mode && rw_mpi_int(invocation, mode) == rw_mpi_abi.lock_exclusive;
    rw_writer_begin(invocation->writer);
    if (operation.comm)
        rw_epoch_open(segment, &operation, is_exclusive ? RW_EPOCH_EXCLUSIVE_LOCK : RW_EPOCH_SHARED_LOCK);
    int result = run(invocation, &operation);
    if (result != 0)
        rw_epoch_unlock(segment, &operation);
    return rw_mpi_finish(invocation, result);
}

int rw_mpi_unlock(struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = describe(invocation, RW_OP_ONE_SIDED);
    int result = run(invocation, &operation);
    rw_epoch_unlock(invocation->writer->segment, &operation);
    return rw_mpi_finish(invocation, result);
}

int rw_mpi_open_epoch(struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_call *call = invocation->call;
    /* Posting waits for nobody. */
    struct rw_operation operation =
        describe(invocation, call->kind == RW_EPOCH_ACCESS ? RW_OP_ONE_SIDED : RW_OP_OPAQUE);
    struct rw_mpi_members peers = rw_mpi_members_of_group(rw_mpi_handle(invocation->arguments[call->group]));
    struct rw_operation with_peer = operation;
    rw_writer_begin(invocation->writer);
    for (int32_t index = 0; operation.comm && index < peers.count; index++) {
        with_peer.peer = peers.ranks[index];
        rw_epoch_open(invocation->writer->segment, &with_peer, call->kind);
    }
    free(peers.ranks);
    return rw_mpi_finish(invocation, run(invocation, &operation));
}

int rw_mpi_close_epoch(struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_operation operation =
        describe(invocation, call->kind == RW_EPOCH_ACCESS ? RW_OP_ONE_SIDED : RW_OP_EXPOSURE);
    int result;
    if (rw_mpi_has(invocation, RW_CALL_POLLS)) {
        rw_writer_set_call(invocation->writer, &operation);
        rw_writer_poll(invocation->writer);
        result = rw_mpi_forward(invocation);
        if (result == 0 && !rw_mpi_int_at(invocation, call->found))
            return result;
        rw_mpi_note_return(invocation, result);
    } else {
        result = run(invocation, &operation);
    }
    if (operation.comm)
        rw_epoch_close_all(invocation->writer->segment, operation.comm, call->kind);
    return rw_mpi_finish(invocation, result);
}
