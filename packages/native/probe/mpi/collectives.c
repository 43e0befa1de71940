#include "probe/mpi/collectives.h"

#include "probe/mpi/requests.h"
#include "telemetry/communicators.h"

/* Without data, a library may return at once from anything but a barrier. */
static enum rw_needs needs_of(enum rw_mpi_flow flow, bool is_root, int64_t bytes)
{
    if (flow == RW_FLOW_SYNCHRONIZES)
        return RW_NEEDS_ALL;
    if (bytes <= 0)
        return RW_NEEDS_NOBODY;
    if (flow == RW_FLOW_ALL_TO_ALL || (flow == RW_FLOW_TO_ROOT && is_root))
        return RW_NEEDS_ALL;
    return flow == RW_FLOW_FROM_ROOT && !is_root ? RW_NEEDS_ROOT : RW_NEEDS_NOBODY;
}

static struct rw_operation describe(const struct rw_mpi_invocation *invocation, struct rw_mpi_comm *comm)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_operation operation = rw_mpi_operation(invocation, comm ? RW_OP_COLLECTIVE : RW_OP_OPAQUE);
    if (!comm)
        return operation;
    operation.comm = comm->id;
    operation.sequence = ++comm->sequence;
    /* The two sides of an intercommunicator name the root differently, and pass different arguments. */
    if (rw_mpi_comm_is_inter(comm))
        return operation;

    if (call->root)
        operation.peer = rw_mpi_comm_peer(comm, rw_mpi_int(invocation, call->root));
    bool is_root = call->root && operation.peer == rw_mpi_own_rank;
    if (!call->root || operation.peer != RW_NONE)
        operation.bytes = rw_mpi_bytes(invocation, is_root ? call->receive : call->send);
    operation.needs = (uint8_t)needs_of(call->flow, is_root, operation.bytes);
    return operation;
}

int rw_mpi_run_collective(const struct rw_mpi_invocation *invocation, struct rw_mpi_comm *comm)
{
    const struct rw_writer *writer = invocation->writer;
    bool persists = rw_mpi_has(invocation, RW_CALL_PERSISTS);
    struct rw_operation operation = describe(invocation, comm);
    struct rw_operation shown = operation;
    /* Setting up a persistent collective may wait for the others, but need not. */
    if (persists)
        shown.needs = RW_NEEDS_NOBODY;

    rw_writer_begin(writer);
    rw_writer_set_call(writer, &shown);
    if (comm && comm->published)
        rw_communicator_enter(comm->published, &operation);
    int result =
        rw_mpi_run(invocation, invocation->call->request && !persists ? RW_THREAD_LOCAL : RW_THREAD_BLOCKED);

    if (persists && comm) {
        operation.kind = RW_OP_PERSISTENT_COLLECTIVE;
        operation.tag = 0;
    }
    if (!invocation->call->request)
        rw_writer_remember(writer, &operation);
    else if (result == 0)
        rw_mpi_request_add(invocation, &operation, NULL);
    return result;
}

int rw_mpi_collective(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_finish(invocation, rw_mpi_run_collective(invocation, rw_mpi_comm_of(invocation)));
}
