/* How a rank ends, where that is its own doing. */
#ifndef RW_PROBE_FAREWELL_H
#define RW_PROBE_FAREWELL_H

#include "telemetry/layout.h"

/* Starts to look out for an exit, and for a library that has the launcher end the job. */
void rw_farewell_prepare(int launcher_fd);

/* Only the first counts: an abort goes on to exit. */
void rw_farewell_bid(enum rw_farewell_kind kind, int code);

#endif
