/* Collectives, and the calls that count as one on their communicator. */
#ifndef RW_PROBE_MPI_COLLECTIVES_H
#define RW_PROBE_MPI_COLLECTIVES_H

#include "probe/mpi/handles.h"
#include "probe/mpi/requests.h"
#include "telemetry/communicators.h"

/* Without data, a library may return at once from anything but a barrier. */
RW_SPECIALISED enum rw_needs rw_mpi_needs(enum rw_mpi_flow flow, const struct rw_mpi_comm *comm, bool is_root,
                                          int64_t bytes)
{
    if (flow == RW_FLOW_SYNCHRONIZES)
        return RW_NEEDS_ALL;
    if (bytes <= 0)
        return RW_NEEDS_NOBODY;
    if (flow == RW_FLOW_ALL_TO_ALL || (flow == RW_FLOW_TO_ROOT && is_root))
        return RW_NEEDS_ALL;
    if (flow == RW_FLOW_PREFIX)
        return comm->index > 0 ? RW_NEEDS_LOWER : RW_NEEDS_NOBODY;
    return flow == RW_FLOW_FROM_ROOT && !is_root ? RW_NEEDS_ROOT : RW_NEEDS_NOBODY;
}

RW_SPECIALISED struct rw_operation rw_mpi_describe_collective(const struct rw_mpi_invocation *invocation,
                                                              struct rw_mpi_comm *comm)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_operation operation = rw_mpi_operation(invocation, comm ? RW_OP_COLLECTIVE : RW_OP_OPAQUE);
    if (!comm)
        return operation;
    operation.comm = comm->id;
    operation.sequence = ++comm->sequence;
    /* The two sides of an intercommunicator name the root differently, and pass different arguments. */
    if (comm->size != comm->members->peer_count)
        return operation;

    if (call->root)
        operation.peer = rw_mpi_members_peer(comm->members, comm->handle, rw_mpi_int(invocation, call->root));
    bool is_root = call->root && rw_mpi_int(invocation, call->root) == comm->index;
    if (!call->root || operation.peer != RW_NONE)
        operation.bytes = is_root ? rw_mpi_bytes(invocation, RW_RECEIVE) : rw_mpi_bytes(invocation, RW_SEND);
    operation.needs = (uint8_t)rw_mpi_needs(call->flow, comm, is_root, operation.bytes);
    return operation;
}

/* Makes the call as the next collective on `comm`, which may be unknown. Leaves the write open, as rw_mpi_run
 * does. */
RW_SPECIALISED int rw_mpi_enter_collective(const struct rw_mpi_invocation *invocation,
                                           struct rw_mpi_comm *comm, struct rw_operation operation)
{
    struct rw_thread *thread = invocation->thread;
    bool persists = rw_mpi_has(invocation, RW_CALL_PERSISTS);
    bool has_request = invocation->call->request;

    rw_thread_begin(thread);
    rw_thread_set_call(thread, &operation, has_request && !persists ? RW_THREAD_LOCAL : RW_THREAD_BLOCKED);
    /* Setting up a persistent collective may wait for the others, but need not. */
    if (persists)
        thread->operations[0].needs = RW_NEEDS_NOBODY;
    if (comm && comm->published)
        rw_communicator_enter(comm->published, &operation);
    if (comm)
        rw_collective_log(invocation->self->writer.segment, &operation, rw_mpi_has_threads);
    int result = rw_mpi_run(invocation);

    if (persists && comm) {
        operation.kind = RW_OP_PERSISTENT_COLLECTIVE;
        operation.tag = 0;
    }
    if (!has_request)
        rw_mpi_remember(invocation, 0);
    else if (result == 0)
        rw_mpi_request_add(invocation->self, rw_mpi_handle_behind(invocation, invocation->call->request),
                           &operation, (struct rw_mpi_request){.persists = persists});
    return result;
}

int rw_mpi_run_collective(const struct rw_mpi_invocation *invocation, struct rw_mpi_comm *comm);

RW_SPECIALISED int rw_mpi_collective_inline(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_comm *comm = rw_mpi_comm_of(invocation);
    return rw_mpi_finish(
        invocation, rw_mpi_enter_collective(invocation, comm, rw_mpi_describe_collective(invocation, comm)));
}

#endif
