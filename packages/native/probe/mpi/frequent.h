/* The calls that programs make by the million have entry points of their own. */
#ifndef RW_PROBE_MPI_FREQUENT_H
#define RW_PROBE_MPI_FREQUENT_H

#include "probe/mpi/names.h"

/*
 * Returns the entry point that stands in front of `function`, or else `general`, which is the call's stub.
 * The entry point turns to that stub for whatever it cannot do at once.
 */
void *rw_mpi_frequent_entry(enum rw_mpi_call_id call, void *function, void *general);

#endif
