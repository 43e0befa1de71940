/* One-sided calls. A library may take a lock in any of them, so a lock counts as the rank's from when it is
 * asked for. */
#include "probe/mpi/communicators.h"
#include "probe/mpi/handlers.h"
#include "probe/mpi/handles.h"
#include "telemetry/epochs.h"

/* A call with no target has RW_ANY. One with MPI_PROC_NULL, or on an unknown window, is opaque. */
static struct rw_operation describe(const struct rw_mpi_invocation *invocation, enum rw_operation_kind kind)
{
    const struct rw_mpi_comm *window = rw_mpi_comm_of(invocation);
    rw_position target = invocation->call->target;
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    if (window)
        operation.peer =
            target ? rw_mpi_members_peer(window->members, 0, rw_mpi_int(invocation, target)) : RW_ANY;
    if (window && operation.peer != RW_NONE) {
        operation.kind = (uint8_t)kind;
        operation.comm = window->id;
    }
    return operation;
}

/* In a write that is open. */
static int run(const struct rw_mpi_invocation *invocation, const struct rw_operation *operation)
{
    rw_thread_set_call(invocation->thread, operation, RW_THREAD_BLOCKED);
    int result = rw_mpi_run(invocation);
    rw_writer_remember(&invocation->self->writer, operation);
    return result;
}

int rw_mpi_access(struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = describe(invocation, RW_OP_ONE_SIDED);
    rw_thread_begin(invocation->thread);
    return rw_mpi_finish(invocation, run(invocation, &operation));
}

int rw_mpi_lock(struct rw_mpi_invocation *invocation)
{
    struct rw_segment *segment = invocation->self->writer.segment;
    struct rw_operation operation = describe(invocation, RW_OP_ONE_SIDED);
    rw_position mode = invocation->call->mode;
    bool is_exclusive = mode && rw_mpi_int(invocation, mode) == rw_mpi_abi.lock_exclusive;
    rw_thread_begin(invocation->thread);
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
    rw_thread_begin(invocation->thread);
    int result = run(invocation, &operation);
    rw_epoch_unlock(invocation->self->writer.segment, &operation);
    return rw_mpi_finish(invocation, result);
}

/* This grows with the group, as the library's own work on the call does. */
static void open_with_each(const struct rw_mpi_invocation *invocation, struct rw_operation operation)
{
    struct rw_segment *segment = invocation->self->writer.segment;
    rw_word group = rw_mpi_handle_in(invocation, invocation->call->group);
    rw_word world = rw_mpi_comm_of(invocation)->members->world;
    int size = 0;
    if (!rw_mpi_is_group(group) || rw_mpi_abi.library.group_size(group, &size) != 0 || size > RW_MAX_EPOCHS) {
        rw_segment_note_gap(segment, RW_GAP_EPOCHS);
        return;
    }
    for (int rank = 0; rank < size; rank++) {
        operation.peer = rw_mpi_group_member(group, rank, world);
        if (operation.peer != RW_NONE)
            rw_epoch_open(segment, &operation, invocation->call->kind);
    }
}

int rw_mpi_open_epoch(struct rw_mpi_invocation *invocation)
{
    /* Posting waits for nobody. */
    struct rw_operation operation =
        describe(invocation, invocation->call->kind == RW_EPOCH_ACCESS ? RW_OP_ONE_SIDED : RW_OP_OPAQUE);
    rw_thread_begin(invocation->thread);
    if (operation.comm)
        open_with_each(invocation, operation);
    return rw_mpi_finish(invocation, run(invocation, &operation));
}

int rw_mpi_close_epoch(struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_operation operation =
        describe(invocation, call->kind == RW_EPOCH_ACCESS ? RW_OP_ONE_SIDED : RW_OP_EXPOSURE);
    int result;
    if (rw_mpi_has(invocation, RW_CALL_POLLS)) {
        rw_thread_set_call(invocation->thread, &operation, RW_THREAD_POLLING);
        result = rw_mpi_forward(invocation);
        if (result == 0 && !rw_mpi_int_at(invocation, call->found)) {
            rw_thread_leave_poll(invocation->thread);
            return result;
        }
        rw_mpi_note_return(invocation, result);
    } else {
        rw_thread_begin(invocation->thread);
        result = run(invocation, &operation);
    }
    if (operation.comm)
        rw_epoch_close_all(invocation->self->writer.segment, operation.comm, call->kind);
    return rw_mpi_finish(invocation, result);
}
