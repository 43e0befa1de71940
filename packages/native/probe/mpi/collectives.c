#include "probe/mpi/collectives.h"

#include "probe/mpi/handlers.h"

enum {
    /* A call's cost must not grow with the job, so the counts of a larger communicator are not read. */
    MAX_COUNTS_READ = 256
};

static bool receives_from(const struct rw_mpi_invocation *invocation, int32_t member)
{
    rw_word counts = invocation->arguments[invocation->call->receive_counts];
    return (invocation->has_large_counts ? ((const int64_t *)counts)[member]
                                         : ((const int *)counts)[member]) > 0;
}

/* For a call whose counts differ by member. */
static enum rw_needs needs_by_counts(const struct rw_mpi_invocation *invocation,
                                     const struct rw_mpi_comm *comm)
{
    const struct rw_mpi_call *call = invocation->call;
    if ((call->root && rw_mpi_int(invocation, call->root) != comm->index) ||
        !invocation->arguments[call->receive_counts] ||
        rw_mpi_measure(rw_mpi_handle_in(invocation, call->receive_type), 1) <= 0)
        return RW_NEEDS_NOBODY;
    if (call->flow == RW_FLOW_REDUCED_SHARE)
        return receives_from(invocation, comm->index) ? RW_NEEDS_ALL : RW_NEEDS_NOBODY;
    if (comm->size > MAX_COUNTS_READ)
        return RW_NEEDS_NOBODY;
    for (int32_t member = 0; member < comm->size; member++) {
        if (member != comm->index && !receives_from(invocation, member))
            return RW_NEEDS_NOBODY;
    }
    return RW_NEEDS_ALL;
}

int rw_mpi_run_collective(const struct rw_mpi_invocation *invocation, struct rw_mpi_comm *comm)
{
    struct rw_operation operation = rw_mpi_describe_collective(invocation, comm);
    if (invocation->call->receive_counts && comm && !comm->members->is_inter)
        operation.needs = (uint8_t)needs_by_counts(invocation, comm);
    return rw_mpi_enter_collective(invocation, comm, operation);
}

int rw_mpi_collective(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_finish(invocation, rw_mpi_run_collective(invocation, rw_mpi_comm_of(invocation)));
}
