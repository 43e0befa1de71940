#include "probe/mpi/collectives.h"

#include "probe/mpi/handlers.h"

int rw_mpi_run_collective(const struct rw_mpi_invocation *invocation, struct rw_mpi_comm *comm)
{
    return rw_mpi_enter_collective(invocation, comm);
}

int rw_mpi_collective(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_finish(invocation, rw_mpi_run_collective(invocation, rw_mpi_comm_of(invocation)));
}
