/* Where the stub of every tracked function leads: decides whether a call is recorded or only passed on. */
#ifndef RW_PROBE_MPI_INTERCEPT_H
#define RW_PROBE_MPI_INTERCEPT_H

#include "probe/mpi/names.h"

/* NULL if the pool of stubs is used up. */
void *rw_mpi_intercepting_stub(void *function, struct rw_mpi_name name);

#endif
