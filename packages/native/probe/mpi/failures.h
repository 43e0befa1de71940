/* Calls that fail. */
#ifndef RW_PROBE_MPI_FAILURES_H
#define RW_PROBE_MPI_FAILURES_H

#include "probe/mpi/inlining.h"
#include "telemetry/layout.h"

/*
 * MPICH 5 returns success from a call once the program's error handler has returned, though it has written no
 * output. A handler gets this result then, and the program the success.
 */
enum {
    RW_HANDLED_ERROR = INT32_MIN
};

RW_SPECIALISED int rw_mpi_program_result(int result)
{
    return result == RW_HANDLED_ERROR ? 0 : result;
}

/* Records that the thread's current call has failed. No count can be trusted after that. */
void rw_mpi_note_failure(const struct rw_thread *thread, int code);

/* The same, and closes the write. Returns the code. */
int rw_mpi_finish_failed(struct rw_thread *thread, int code);

#endif
