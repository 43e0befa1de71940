/* An endpoint's beginning and end. connect.h has what lies between. */
#ifndef RW_TRANSPORT_ENDPOINT_H
#define RW_TRANSPORT_ENDPOINT_H

#include "telemetry/fabric.h"
#include "transport/state.h"

/* NULL without memory. It waits to be connected. */
struct rw_endpoint *rw_endpoint_create(struct rw_core *core, int32_t peer);
void rw_endpoint_free(struct rw_endpoint *endpoint);

/*
 * Ends the endpoint and fails its transfers, so the caller must touch none of them afterwards. Whole messages
 * that have arrived can still be received. The text follows "rank N on HOST". Returns `status`.
 */
__attribute__((format(printf, 3, 4))) enum rw_status
rw_endpoint_fail(struct rw_endpoint *endpoint, enum rw_status status, const char *format, ...);

/* Writes "rank N on HOST", or less where the host is not known. */
const char *rw_endpoint_name(const struct rw_endpoint *endpoint, char name[static RW_HOST_BYTES + 24]);

/* Adds a connection event to the telemetry. `peer` may be RW_NONE, and `ends` NULL. */
void rw_core_note(struct rw_core *core, struct rw_connection_note note, const struct rw_ends *ends);

#endif
