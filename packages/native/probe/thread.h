/* Gives each thread a slot of the segment at its first call, and takes it back when the thread exits. */
#ifndef RW_PROBE_THREAD_H
#define RW_PROBE_THREAD_H

#include "probe/process.h"
#include "probe/symbols.h"
#include "telemetry/thread.h"

extern RW_PER_THREAD struct rw_writer rw_thread_writer;

bool rw_thread_attach(void);

/* NULL where the process is not watched, or has more threads than slots. */
static inline const struct rw_writer *rw_thread_current(void)
{
    return rw_process_segment && (rw_thread_writer.thread || rw_thread_attach()) ? &rw_thread_writer : NULL;
}

#endif
