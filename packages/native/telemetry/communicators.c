#include "telemetry/communicators.h"

/* Slots are taken in turn, so that a freed entry stays readable for as long as possible. */
struct rw_communicator *rw_communicator_publish(struct rw_segment *segment,
                                                struct rw_communicator_table *table,
                                                const struct rw_communicator *entry)
{
    for (uint32_t tried = 0; tried < RW_MAX_COMMUNICATORS; tried++) {
        uint32_t slot = table->next_slot++ % RW_MAX_COMMUNICATORS;
        if (table->is_live[slot])
            continue;
        table->is_live[slot] = true;
        segment->communicators[slot] = *entry;
        return &segment->communicators[slot];
    }
    rw_segment_note_gap(segment, RW_GAP_COMMUNICATORS);
    return NULL;
}

void rw_communicator_retire(struct rw_segment *segment, struct rw_communicator_table *table,
                            struct rw_communicator *entry)
{
    entry->freed = true;
    table->is_live[entry - segment->communicators] = false;
}
