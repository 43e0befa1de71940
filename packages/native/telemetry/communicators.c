#include "telemetry/communicators.h"

#include <string.h>

struct rw_range rw_range_at(const int32_t *members, int32_t count)
{
    struct rw_range range = {
        .first = members[0], .count = 1, .stride = count > 1 ? members[1] - members[0] : 1};
    while (range.count < count && members[range.count] - members[range.count - 1] == range.stride)
        range.count++;
    return range;
}

/* With `ranges` NULL it only counts. */
static uint32_t compress(const int32_t *members, int32_t count, struct rw_range *ranges)
{
    uint32_t range_count = 0;
    for (int32_t done = 0; done < count; range_count++) {
        struct rw_range range = rw_range_at(members + done, count - done);
        if (ranges)
            ranges[range_count] = range;
        done += range.count;
    }
    return range_count;
}

static bool take_ranges(struct rw_communicator_table *table, uint32_t count, uint32_t *first)
{
    uint32_t free_run = 0;
    for (uint32_t index = 0; index < RW_MAX_RANGES; index++) {
        free_run = table->range_is_taken[index] ? 0 : free_run + 1;
        if (free_run == count) {
            *first = index + 1 - count;
            memset(&table->range_is_taken[*first], true, count);
            return true;
        }
    }
    return false;
}

/* Slots are taken in turn, so that a freed entry stays readable for as long as possible. */
static bool take_slot(struct rw_communicator_table *table, uint32_t *slot)
{
    for (uint32_t tried = 0; tried < RW_MAX_COMMUNICATORS; tried++) {
        *slot = table->next_slot++ % RW_MAX_COMMUNICATORS;
        if (!table->slots[*slot].is_live)
            return true;
    }
    return false;
}

struct rw_communicator *rw_communicator_publish(struct rw_segment *segment,
                                                struct rw_communicator_table *table,
                                                const struct rw_communicator *entry, const int32_t *members)
{
    uint32_t slot;
    if (!take_slot(table, &slot)) {
        rw_segment_note_gap(segment, RW_GAP_COMMUNICATORS);
        return NULL;
    }

    uint32_t first_range = 0;
    uint32_t range_count = compress(members, entry->size, NULL);
    if (take_ranges(table, range_count, &first_range)) {
        compress(members, entry->size, &segment->ranges[first_range]);
    } else {
        rw_segment_note_gap(segment, RW_GAP_COMMUNICATORS);
        range_count = 0;
    }
    table->slots[slot].is_live = true;
    table->slots[slot].first_range = first_range;
    table->slots[slot].range_count = range_count;

    struct rw_communicator *published = &segment->communicators[slot];
    *published = *entry;
    published->first_range = first_range;
    published->range_count = range_count;
    return published;
}

void rw_communicator_retire(struct rw_segment *segment, struct rw_communicator_table *table,
                            struct rw_communicator *entry)
{
    ptrdiff_t slot = entry - segment->communicators;
    entry->range_count = 0;
    entry->freed = true;
    memset(&table->range_is_taken[table->slots[slot].first_range], false, table->slots[slot].range_count);
    table->slots[slot].is_live = false;
}
