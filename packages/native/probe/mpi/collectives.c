#include "probe/mpi/collectives.h"

#include "probe/mpi/counts.h"
#include "probe/mpi/handlers.h"

int rw_mpi_run_collective(const struct rw_mpi_invocation *invocation, struct rw_mpi_comm *comm)
{
    struct rw_operation operation = rw_mpi_describe_collective(invocation, comm);
    if ((invocation->call->sends.array || invocation->call->receives.array) && comm &&
        !comm->members->is_inter)
        rw_mpi_read_counts(invocation, comm, &operation);
    return rw_mpi_enter_collective(invocation, comm, operation);
}

int rw_mpi_collective(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_finish(invocation, rw_mpi_run_collective(invocation, rw_mpi_comm_of(invocation)));
}
