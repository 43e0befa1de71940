/* The counts of a rank that keeps moving. Most ranks use a few channels of the many, and only those are read.
 */
#include "telemetry/reader/snapshot.h"

#include <string.h>

enum {
    /* Past this many, one read of the whole table is cheaper. */
    FEW_CHANNELS = 256
};

static bool is_taken(const struct rw_segment *copy, uint32_t index)
{
    return copy->taken_channels[index / 64] >> index % 64 & 1;
}

/* RW_MAX_CHANNELS if there is none from `index` on. */
static uint32_t next_taken(const struct rw_segment *copy, uint32_t index)
{
    while (index < RW_MAX_CHANNELS && !is_taken(copy, index))
        index += copy->taken_channels[index / 64] >> index % 64 ? 1 : 64 - index % 64;
    return index;
}

bool rw_snapshot_copy_taken_channels(struct rw_snapshot *snapshot)
{
    struct rw_segment *copy = snapshot->copy;
    if (!rw_snapshot_copy_section(snapshot, RW_SECTION_taken_channels))
        return false;
    /* An older probe does not say which it has taken. */
    if (copy->header.sections[RW_SECTION_taken_channels].count == 0)
        memset(copy->taken_channels, 0xff, sizeof copy->taken_channels);

    int count = 0;
    for (size_t word = 0; word < RW_COUNT_OF(copy->taken_channels); word++)
        count += __builtin_popcountll(copy->taken_channels[word]);
    if (count > FEW_CHANNELS)
        return rw_snapshot_copy_section(snapshot, RW_SECTION_channels);
    for (uint32_t index = next_taken(copy, 0); index < RW_MAX_CHANNELS; index = next_taken(copy, index + 1)) {
        if (!rw_snapshot_copy_entries(snapshot, RW_SECTION_channels, index, 1))
            return false;
    }
    return true;
}

/* An entry that is being given to another channel can hold anything. It is left out, and is no damage. */
static bool is_counted(const struct rw_snapshot *snapshot, const struct rw_channel *channel)
{
    uint64_t counts = channel->sent | channel->received;
    return channel->comm && counts > 0 && counts <= RW_JSON_MAX_INTEGER && channel->tag >= 0 &&
           channel->peer >= 0 && channel->peer <= rw_snapshot_last_rank(snapshot);
}

void rw_snapshot_write_counts(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_segment *copy = snapshot->copy;
    rw_json_open(json, "channels", '[');
    for (uint32_t index = next_taken(copy, 0); index < RW_MAX_CHANNELS; index = next_taken(copy, index + 1)) {
        const struct rw_channel *channel = &copy->channels[index];
        if (!is_counted(snapshot, channel))
            continue;
        rw_json_open(json, NULL, '{');
        rw_json_hex(json, "comm", channel->comm);
        rw_json_count(json, "peer", (uint64_t)channel->peer);
        rw_json_count(json, "tag", (uint64_t)channel->tag);
        rw_json_count(json, "sent", channel->sent);
        rw_json_count(json, "received", channel->received);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
}
