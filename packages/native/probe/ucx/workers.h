/* UCX has no queue at this level, so a worker stands for one. What its progress returns are not completions.
 */
#ifndef RW_PROBE_UCX_WORKERS_H
#define RW_PROBE_UCX_WORKERS_H

#include "probe/arity.h"
#include "telemetry/fabric.h"

/* Has an endpoint's sends counted with its worker. `peer_id` is that of the worker at its other end, or 0. */
void rw_ucx_adopt_endpoint(rw_word worker, rw_word endpoint, uint64_t peer_id);

/* As events name a worker. The second is empty for an endpoint whose peer is not known. */
void rw_ucx_name_worker(uint64_t id, char text[static RW_ADDRESS_BYTES]);
void rw_ucx_name_peer(rw_word endpoint, char text[static RW_ADDRESS_BYTES]);

#endif
