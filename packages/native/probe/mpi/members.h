/* Finds a new communicator's members as world ranks, with local calls only. The caller frees `ranks`. */
#ifndef RW_PROBE_MPI_MEMBERS_H
#define RW_PROBE_MPI_MEMBERS_H

#include "probe/mpi/communicators.h"

/* In all, `ranks` is NULL on failure, and where a member belongs to another job. */
struct rw_mpi_members rw_mpi_members_query(rw_word comm);
struct rw_mpi_members rw_mpi_members_of_group(rw_word group);
struct rw_mpi_members rw_mpi_members_copy(const struct rw_mpi_comm *comm);

#endif
