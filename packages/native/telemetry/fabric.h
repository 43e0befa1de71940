/* The tables below MPI: completion queues, progress callbacks and connection events. Any thread may add to
 * them. */
#ifndef RW_TELEMETRY_FABRIC_H
#define RW_TELEMETRY_FABRIC_H

#include "telemetry/segment.h"

/* Both return NULL when the table is full. The owner of an entry writes its counters directly. */
struct rw_queue *rw_queue_add(struct rw_segment *segment, const char *name);
struct rw_callback *rw_callback_add(struct rw_segment *segment, const char *name, const char *transport);

struct rw_connection_note {
    const char *event;
    /* A world rank, or RW_NONE. */
    int32_t peer;
    int32_t status;
    const char *local_address;
    const char *remote_address;
};

void rw_connection_record(struct rw_segment *segment, const struct rw_connection_note *note);

#endif
