/* The table of communicators, windows and files. Callers serialise publishing and retiring. */
#ifndef RW_TELEMETRY_COMMUNICATORS_H
#define RW_TELEMETRY_COMMUNICATORS_H

#include "telemetry/segment.h"

/* Which slots are taken. It lives in the writer's own memory; all zeroes is an empty table. */
struct rw_communicator_table {
    bool is_live[RW_MAX_COMMUNICATORS];
    uint32_t next_slot;
};

/* Returns the published entry, or NULL if the table is full. */
struct rw_communicator *rw_communicator_publish(struct rw_segment *segment,
                                                struct rw_communicator_table *table,
                                                const struct rw_communicator *entry);

void rw_communicator_retire(struct rw_segment *segment, struct rw_communicator_table *table,
                            struct rw_communicator *entry);

static inline void rw_communicator_enter(struct rw_communicator *entry, const struct rw_operation *collective)
{
    entry->history[collective->sequence % RW_COLLECTIVE_HISTORY] =
        (struct rw_past_collective){collective->bytes, collective->peer, collective->call};
    entry->sequence = collective->sequence;
}

/* Adds to the rank's ring of collectives. Only where threads call at once does that need an atomic step. */
static inline void rw_collective_log(struct rw_segment *segment, const struct rw_operation *collective,
                                     bool has_threads)
{
    uint64_t *count = &segment->header.collective_count;
    uint64_t number = has_threads ? __atomic_fetch_add(count, 1, __ATOMIC_ACQ_REL) : (*count)++;
    segment->collectives[number % RW_RECENT_COLLECTIVES] = *collective;
}

#endif
