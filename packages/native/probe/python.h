/* Under Python every call comes from the same place in mpi4py. The agent finds the script's line from
 * outside. */
#ifndef RW_PROBE_PYTHON_H
#define RW_PROBE_PYTHON_H

#include "telemetry/thread.h"

/* Publishes the interpreter's version and this thread's state, if Python runs here. Needs no interpreter
 * lock. */
void rw_python_publish_thread(const struct rw_writer *writer);

#endif
