/* Sent and received counts. A peer's totals stay exact however many channels come and go. */
#ifndef RW_TELEMETRY_CHANNELS_H
#define RW_TELEMETRY_CHANNELS_H

#include "telemetry/thread.h"

/*
 * The operation has an actual peer and tag, not wildcards. The entry stays this thread's, but a later search
 * may give it to another of its channels. NULL where other threads and open receives take all the room.
 */
struct rw_channel *rw_channel_find(const struct rw_writer *writer, const struct rw_operation *operation);

static inline bool rw_channel_is_for(const struct rw_channel *channel, const struct rw_operation *operation)
{
    return channel->comm == operation->comm && channel->peer == operation->peer &&
           channel->tag == operation->tag;
}

/* Counts a send or a receive for which no entry was found. */
void rw_channel_count_unplaced(struct rw_segment *segment, const struct rw_operation *operation);

/* Returns the send's number on this thread's channel: never more than its true number on the whole channel.
 */
static inline uint64_t rw_channel_add_send(struct rw_channel *channel, const struct rw_thread *thread,
                                           int64_t bytes)
{
    channel->last_use = (uint32_t)thread->version;
    if (__builtin_expect((uint64_t)bytes != channel->last_sent_bytes, false)) {
        channel->earlier_sent_bytes =
            channel->last_sent_bytes <= UINT32_MAX ? (uint32_t)channel->last_sent_bytes : 0;
        channel->sent_earlier = (uint32_t)channel->sent;
        channel->last_sent_bytes = (uint64_t)bytes;
    }
    return ++channel->sent;
}

/* A message can stay unreceived for long after its send has left the thread's recent operations. */
static inline uint64_t *rw_channel_send_site(struct rw_segment *segment, const struct rw_channel *channel)
{
    return &segment->send_sites[channel - segment->channels];
}

/* Keeps the entry for a receive, until `received` has been raised or `expected` lowered for it. */
static inline void rw_channel_expect(struct rw_channel *channel, const struct rw_thread *thread)
{
    channel->last_use = (uint32_t)thread->version;
    channel->expected++;
}

static inline void rw_channel_add_receive(struct rw_channel *channel, const struct rw_thread *thread)
{
    rw_channel_expect(channel, thread);
    channel->received++;
}

/* Says that the operation's channels may have fewer messages pending than their counts show. */
void rw_channel_mark_doubtful(const struct rw_writer *writer, const struct rw_operation *operation);

#endif
