/* Where each entry point of frequent.c goes on to. */
#ifndef RW_PROBE_MPI_TARGETS_H
#define RW_PROBE_MPI_TARGETS_H

#include "probe/mpi/names.h"
#include "probe/process.h"
#include "probe/stubs.h"

RW_INTERNAL struct rw_mpi_target {
    /* The library's function, or NULL for a call that has no entry point. */
    void *function;
    /* The call's stub, for whatever the entry point cannot do at once. */
    void *general;
    uint8_t arity;
} rw_mpi_targets[RW_MPI_CALL_COUNT];

/* For a library that has been loaded anew. */
void rw_mpi_targets_reset(void);

/* From now on the entry points call the library through `guard`, whose stub's data is the call's arity. */
void rw_mpi_targets_guard(rw_stub_handler *guard);

#endif
