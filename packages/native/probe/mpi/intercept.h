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

/* The recorded call that this thread is in, if any. */
extern RW_PER_THREAD struct rw_mpi_outer {
    const struct rw_mpi_call *call;
    int first_argument;
} rw_mpi_outer;

static inline struct rw_mpi_outer rw_mpi_outer_of(const struct rw_mpi_invocation *invocation)
{
    return (struct rw_mpi_outer){invocation->call,
                                 invocation->call->arity > 0 ? rw_mpi_int(invocation, 1) : 0};
}

__attribute__((noinline)) int rw_mpi_intercept(struct rw_mpi_entry *entry, rw_word *arguments,
                                               void *return_address);

/* Whether the call needs nothing of rw_mpi_intercept but to be recorded. */
static inline bool rw_mpi_is_routine(struct rw_mpi_entry *entry)
{
    return __builtin_expect(__atomic_load_n(&entry->function, __ATOMIC_RELAXED) && rw_mpi_is_watching &&
                                rw_process_segment && rw_thread_writer.thread && !rw_mpi_outer.call,
                            true);
}

/* Begins a routine call. The caller clears rw_mpi_outer.call when its handler returns. */
static inline void rw_mpi_enter(struct rw_mpi_invocation *invocation)
{
    if (__builtin_expect(rw_mpi_fortran_site != NULL, false)) {
        invocation->site = (uintptr_t)rw_mpi_fortran_site;
        rw_mpi_fortran_site = NULL;
    }
    rw_mpi_outer = rw_mpi_outer_of(invocation);
}

/* The thread's current call may never return, because an error handler may throw or jump out of it. */
void rw_mpi_abandon_call(int code);

#endif
