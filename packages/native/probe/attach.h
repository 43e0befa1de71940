/* Gives the process its segment, and takes it from the child of a fork. */
#ifndef RW_PROBE_ATTACH_H
#define RW_PROBE_ATTACH_H

#include "telemetry/segment.h"

/* Creates the segment on first use, also in a child that was forked before MPI started. Returns NULL if there
 * is none to be had. */
struct rw_segment *rw_process_attach(void);

#endif
