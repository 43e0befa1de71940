/* Gives each thread a slot of the segment at its first call, and takes it back when the thread exits. */
#ifndef RW_PROBE_THREAD_H
#define RW_PROBE_THREAD_H

#include "probe/process.h"
#include "telemetry/thread.h"

/* The loader keeps only a little room for such variables in libraries that come late, so they must stay few.
 */
#define RW_PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

struct rw_mpi_thread;

extern RW_PER_THREAD struct rw_this_thread {
    /* Where the program called a Fortran binding or a profiling tool. The C call that follows takes it. */
    uint64_t outer_site;
    /* Until the thread has a slot, a placeholder that reads as inside a call, and is never written. */
    struct rw_thread *shown;
    /* Set by the thread's first MPI call, and NULL whenever `shown` is the placeholder. */
    struct rw_mpi_thread *mpi;
} rw_this_thread;

/* Returns false where the process is not watched, or has more threads than slots. */
bool rw_thread_take_slot(struct rw_writer *writer);

/* For the child of a fork, which is not the rank. */
void rw_thread_forget_slot(void);

/* Whether a library that acts now does so for MPI. A thread that has never called MPI is most likely its own.
 */
static inline bool rw_thread_is_for_library(void)
{
    return rw_process_segment && rw_process_segment->header.phase != RW_PHASE_LOADED &&
           rw_thread_is_inside(rw_this_thread.shown);
}

/* The library's progress loop has run in this thread, which is therefore in no handler or callback. */
static inline void rw_thread_note_progress(void)
{
    if (rw_this_thread.mpi)
        rw_this_thread.shown->progress++;
}

#endif
