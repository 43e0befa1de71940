/* The tables below MPI: completion queues, progress callbacks, addresses and connection events. Any thread
 * may add to them. */
#ifndef RW_TELEMETRY_FABRIC_H
#define RW_TELEMETRY_FABRIC_H

#include "telemetry/segment.h"

#include <sys/socket.h>

/* Both return NULL when the table is full. The owner of an entry writes its counters directly. */
struct rw_queue *rw_queue_add(struct rw_segment *segment, const char *name);
struct rw_callback *rw_callback_add(struct rw_segment *segment, const char *name, const char *transport);

/* Publishes one of the rank's own addresses, by which other ranks' events are joined to it. */
void rw_address_publish(struct rw_segment *segment, const char *address);

/* `10.0.0.1:80` or `[fd00::1]:80`. Any other family gives false, and no text. */
bool rw_address_format(const struct sockaddr *address, char text[static RW_ADDRESS_BYTES]);

/* Any of the texts may be NULL. */
struct rw_connection_note {
    const char *layer;
    const char *event;
    enum rw_meaning meaning;
    /* A world rank, or RW_NONE. */
    int32_t peer;
    int32_t status;
    const char *detail;
    const char *local_address;
    const char *remote_address;
};

/* Returns the event's number. */
uint64_t rw_connection_record(struct rw_segment *segment, const struct rw_connection_note *note);

/* Says how an event turned out, if the ring still has it: the meaning, the status, the detail and any local
 * address. */
void rw_connection_amend(struct rw_segment *segment, uint64_t number, const struct rw_connection_note *note);

/* Adds to a queue's or a callback's counter. Threads may lose a few counts, which is cheaper than a locked
 * add. */
static inline void rw_tally(uint64_t *counter, uint64_t amount)
{
    __atomic_store_n(counter, __atomic_load_n(counter, __ATOMIC_RELAXED) + amount, __ATOMIC_RELAXED);
}

#endif
