/* Gives each thread a slot of the segment at its first call, and takes it back when the thread exits. */
#ifndef RW_PROBE_THREAD_H
#define RW_PROBE_THREAD_H

#include "probe/process.h"
#include "telemetry/thread.h"

/* The probe is loaded at start-up, so its thread-local variables need no look-up. */
#define RW_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

extern RW_THREAD_LOCAL struct rw_writer rw_thread_writer;

bool rw_thread_attach(void);

/* NULL where the process is not watched, or has more threads than slots. */
static inline const struct rw_writer *rw_thread_current(void)
{
    return rw_process_segment && (rw_thread_writer.thread || rw_thread_attach()) ? &rw_thread_writer : NULL;
}

#endif
