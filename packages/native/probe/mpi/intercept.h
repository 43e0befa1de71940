/* Where every exported function leads: decides whether a call is recorded or only passed on. */
#ifndef RW_PROBE_MPI_INTERCEPT_H
#define RW_PROBE_MPI_INTERCEPT_H

#include "probe/mpi/call.h"
#include "probe/thread.h"

/* One exported name. */
struct rw_mpi_entry {
    const char *symbol;
    const struct rw_mpi_call *call;
    bool has_large_counts;
    /* The library's function of the same name, once it has been looked up. */
    void *function;
};

/* True from the return of MPI_Init under a known ABI, until MPI_Finalize is past the program's callbacks. */
extern bool rw_mpi_is_watching;

/* Set by a Fortran entry point, and taken by the C call that the binding makes for it. */
extern RW_PER_THREAD void *rw_mpi_fortran_site;

int rw_mpi_intercept(struct rw_mpi_entry *entry, rw_word *arguments, void *return_address);

/* The thread's current call may never return, because an error handler may throw or jump out of it. */
void rw_mpi_abandon_call(int code);

#endif
