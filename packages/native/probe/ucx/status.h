/* What UCX's statuses say. */
#ifndef RW_PROBE_UCX_STATUS_H
#define RW_PROBE_UCX_STATUS_H

#include "probe/events.h"

enum {
    RW_UCX_LAST_ERROR = -100
};

/* The meaning, the status and the detail of an event that ended so. */
struct rw_connection_note rw_ucx_outcome_of(int status);

/* `counters` may be NULL. */
void rw_ucx_note_error(struct rw_queue *counters, const char *call, int status);

#endif
