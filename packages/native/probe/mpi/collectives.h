#ifndef RW_PROBE_MPI_COLLECTIVES_H
#define RW_PROBE_MPI_COLLECTIVES_H

#include "probe/mpi/communicators.h"

/* Makes the call as the next collective on `comm`, which may be unknown. Leaves the write open, as rw_mpi_run
 * does. */
int rw_mpi_run_collective(const struct rw_mpi_invocation *invocation, struct rw_mpi_comm *comm);

#endif
