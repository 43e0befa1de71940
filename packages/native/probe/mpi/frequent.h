/* The calls that programs make by the million have entry points of their own. */
#ifndef RW_PROBE_MPI_FREQUENT_H
#define RW_PROBE_MPI_FREQUENT_H

#include "probe/mpi/names.h"
#include "probe/stubs.h"

/*
 * Returns the entry point that stands in front of `function`, or else `general`, which is the call's stub.
 * The entry point turns to that stub for whatever it cannot do at once.
 */
void *rw_mpi_frequent_entry(enum rw_mpi_call_id call, void *function, void *general);

/* For a library that has been loaded anew. */
void rw_mpi_frequent_reset(void);

/* From now on the entry points call the library through `guard`, whose stub's data is the call's arity. */
void rw_mpi_frequent_guard(rw_stub_handler *guard);

#endif
