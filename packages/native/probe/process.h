/* The probe's state for the whole process. */
#ifndef RW_PROBE_PROCESS_H
#define RW_PROBE_PROCESS_H

#include "probe/launch_info.h"
#include "telemetry/segment.h"

/* Declares a variable that frequent calls read, so that they need not load its address first. */
#define RW_INTERNAL extern __attribute__((visibility("hidden")))

/* NULL where the process is not watched: outside a run, after any trouble, and in a rank's forked child. */
RW_INTERNAL struct rw_segment *rw_process_segment;

/* What the launcher said when the segment was made. */
extern struct rw_launch_info rw_process_launch_info;

/* Says why calls pass through unrecorded. */
void rw_process_leave_unwatched(const char *reason);

/* Lists the process's threads into `tids`. Returns how many there are, which may be more than `capacity`, or
 * -1. */
int rw_process_list_threads(int32_t *tids, int capacity);

#endif
