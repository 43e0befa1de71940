/* Collectives that have a count for each member. */
#ifndef RW_PROBE_MPI_COUNTS_H
#define RW_PROBE_MPI_COUNTS_H

#include "probe/mpi/communicators.h"

/* Sets whom the operation needs, and publishes the sums by which the members' counts can be compared. */
void rw_mpi_read_counts(const struct rw_mpi_invocation *invocation, const struct rw_mpi_comm *comm,
                        struct rw_operation *operation);

#endif
