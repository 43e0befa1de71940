/* The part of a drill that is played above the core. */
#ifndef RW_BENCH_CORE_DRILLS_H
#define RW_BENCH_CORE_DRILLS_H

#include "transport/core.h"

/* Sets the fault that `name` asks for, which may be NULL, and whatever goes with it. */
void drill_choose(const char *name, struct rw_core_options *options);

/* Before the rank has told its address, and after. */
void drill_play_unannounced(struct rw_core *core, struct rw_cq *cq);
void drill_play_announced(struct rw_core *core, uint32_t timeout_ms);

#endif
