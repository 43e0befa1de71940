/* The table of communicators, windows and files. Callers serialise publishing and retiring. */
#ifndef RW_TELEMETRY_COMMUNICATORS_H
#define RW_TELEMETRY_COMMUNICATORS_H

#include "telemetry/segment.h"

/* Which slots and ranges are taken. It lives in the writer's own memory; all zeroes is an empty table. */
struct rw_communicator_table {
    struct {
        bool is_live;
        uint32_t first_range;
        uint32_t range_count;
    } slots[RW_MAX_COMMUNICATORS];
    bool range_is_taken[RW_MAX_RANGES];
    uint32_t next_slot;
};

/* Returns the longest strided run that starts at members[0]. */
struct rw_range rw_range_at(const int32_t *members, int32_t count);

/* `members` has entry->size world ranks. Returns the published entry, or NULL if the table is full. */
struct rw_communicator *rw_communicator_publish(struct rw_segment *segment,
                                                struct rw_communicator_table *table,
                                                const struct rw_communicator *entry, const int32_t *members);

void rw_communicator_retire(struct rw_segment *segment, struct rw_communicator_table *table,
                            struct rw_communicator *entry);

static inline void rw_communicator_enter(struct rw_communicator *entry, const struct rw_operation *collective)
{
    entry->history_calls[collective->sequence % RW_COLLECTIVE_HISTORY] = collective->call;
    entry->history_roots[collective->sequence % RW_COLLECTIVE_HISTORY] = collective->peer;
    entry->sequence = collective->sequence;
}

#endif
