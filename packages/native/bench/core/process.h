/* What a rank of the core needs of its own process. */
#ifndef RW_BENCH_CORE_PROCESS_H
#define RW_BENCH_CORE_PROCESS_H

#include "telemetry/layout.h"

#include <stdbool.h>

/* Ties the rank's life to the agent's if need be, and lets it hold a socket for each peer and be copied from
 * by them. */
void process_prepare(bool outlives_agent);

/* NULL where no agent watches. */
struct rw_segment *process_create_segment(int rank, int size);

/* NAN where /proc does not tell. */
double process_resident_bytes(void);

#endif
