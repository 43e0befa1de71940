#include "telemetry/channels.h"

#include "telemetry/hash.h"

/* How far from its home an entry can lie. */
enum {
    CHANNEL_WINDOW = 16,
    PEER_WINDOW = 64,
};

/* Takes a free key, or finds that it holds `key` already. Keys are never given back. */
static bool claim(uint32_t *field, uint32_t key)
{
    uint32_t seen = __atomic_load_n(field, __ATOMIC_RELAXED);
    if (seen == 0 &&
        __atomic_compare_exchange_n(field, &seen, key, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return true;
    return seen == key;
}

/* Returns the peer's totals, widened to cover the tag, or NULL if there is no room. */
__attribute__((cold, noinline)) static struct rw_peer *cover(struct rw_segment *segment, int32_t peer,
                                                             int32_t tag)
{
    uint32_t home = rw_hash_index((uint64_t)peer, RW_MAX_PEERS);
    for (uint32_t step = 0; step < PEER_WINDOW; step++) {
        struct rw_peer *totals = &segment->peers[(home + step) % RW_MAX_PEERS];
        if (!claim(&totals->key, (uint32_t)peer + 1))
            continue;
        rw_raise(&totals->highest_tag, tag == RW_ANY ? INT32_MAX : (uint32_t)tag);
        rw_raise(&totals->lowest_tag_from_top, tag == RW_ANY ? INT32_MAX : (uint32_t)(INT32_MAX - tag));
        return totals;
    }
    rw_segment_note_gap(segment, RW_GAP_PEERS);
    return NULL;
}

__attribute__((cold, noinline)) static void fold(struct rw_segment *segment, const struct rw_channel *channel)
{
    struct rw_peer *totals = cover(segment, channel->peer & INT32_MAX, channel->tag & INT32_MAX);
    if (!totals)
        return;
    __atomic_fetch_add(&totals->sent, channel->sent, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->received, channel->received, __ATOMIC_RELAXED);
}

static struct rw_channel *reset(struct rw_channel *channel, const struct rw_operation *operation)
{
    channel->comm = operation->comm;
    channel->peer = operation->peer;
    channel->tag = operation->tag;
    channel->sent = 0;
    channel->received = 0;
    channel->expected = 0;
    channel->last_sent_bytes = 0;
    channel->earlier_sent_bytes = 0;
    channel->sent_earlier = 0;
    return channel;
}

/* A thread evicts only its own entries, which is why counting needs no lock. */
struct rw_channel *rw_channel_find(const struct rw_writer *writer, const struct rw_operation *operation)
{
    uint32_t owner = writer->slot + 1U;
    uint32_t now = (uint32_t)writer->thread->version;
    uint64_t key = operation->comm + ((uint64_t)operation->peer << 32) + (uint64_t)operation->tag +
                   ((uint64_t)owner << 52);
    uint32_t home = rw_hash_index(key, RW_MAX_CHANNELS);
    struct rw_channel *least_recent = NULL;

    for (uint32_t step = 0; step < CHANNEL_WINDOW; step++) {
        uint32_t index = (home + step) % RW_MAX_CHANNELS;
        struct rw_channel *channel = &writer->segment->channels[index];
        uint32_t holder = __atomic_load_n(&channel->owner, __ATOMIC_RELAXED);
        if (holder == 0 && claim(&channel->owner, owner)) {
            __atomic_fetch_or(&writer->segment->taken_channels[index / 64], UINT64_C(1) << index % 64,
                              __ATOMIC_RELAXED);
            return reset(channel, operation);
        }
        if (holder != owner)
            continue;
        if (rw_channel_is_for(channel, operation))
            return channel;
        bool is_expected_on = channel->expected != (uint32_t)channel->received;
        if (!is_expected_on && (!least_recent || now - channel->last_use > now - least_recent->last_use))
            least_recent = channel;
    }
    if (!least_recent)
        return NULL;
    fold(writer->segment, least_recent);
    return reset(least_recent, operation);
}

void rw_channel_count_unplaced(struct rw_segment *segment, const struct rw_operation *operation)
{
    bool is_receive = operation->kind == RW_OP_RECEIVE || operation->kind == RW_OP_PROBE;
    fold(segment,
         &(struct rw_channel){
             .peer = operation->peer, .tag = operation->tag, .sent = !is_receive, .received = is_receive});
}

void rw_channel_mark_doubtful(const struct rw_writer *writer, const struct rw_operation *operation)
{
    if (operation->peer < 0) {
        rw_segment_note_gap(writer->segment, RW_GAP_RECEIVES);
        return;
    }
    struct rw_peer *totals = cover(writer->segment, operation->peer, operation->tag);
    if (totals)
        __atomic_store_n(&totals->doubtful, 1, __ATOMIC_RELAXED);
}
