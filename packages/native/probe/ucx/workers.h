/* UCX has no queue at this level, so a worker stands for one. What its progress returns are not completions.
 */
#ifndef RW_PROBE_UCX_WORKERS_H
#define RW_PROBE_UCX_WORKERS_H

#include "probe/arity.h"
#include "telemetry/fabric.h"

/* Has an endpoint's sends counted with its worker. */
void rw_ucx_adopt_endpoint(rw_word worker, rw_word endpoint);

#endif
