/* Sent and received counts. A peer's totals stay exact however many channels come and go. */
#ifndef RW_TELEMETRY_CHANNELS_H
#define RW_TELEMETRY_CHANNELS_H

#include "telemetry/thread.h"

/* Returns the send's number on this thread's channel: never more than its true number on the whole channel.
 */
uint64_t rw_channel_count_send(const struct rw_writer *writer, const struct rw_operation *send);

/* The operation has the actual source and tag, not wildcards. */
void rw_channel_count_receive(const struct rw_writer *writer, const struct rw_operation *receive);

/*
 * The same in two steps, for a caller that keeps the entry. It stays this thread's, but may be given to
 * another of its channels. Finding can fail only where there are other threads.
 */
struct rw_channel *rw_channel_find(const struct rw_writer *writer, const struct rw_operation *operation);

static inline uint64_t rw_channel_add_send(const struct rw_writer *writer, struct rw_channel *channel,
                                           const struct rw_operation *send)
{
    channel->last_use = (uint32_t)writer->thread->version;
    uint64_t bytes = send->bytes > 0 ? (uint64_t)send->bytes : 0;
    if (bytes != channel->last_sent_bytes) {
        channel->earlier_sent_bytes =
            channel->last_sent_bytes <= UINT32_MAX ? (uint32_t)channel->last_sent_bytes : 0;
        channel->sent_earlier = (uint32_t)channel->sent;
        channel->last_sent_bytes = bytes;
    }
    return ++channel->sent;
}

static inline void rw_channel_add_receive(const struct rw_writer *writer, struct rw_channel *channel)
{
    channel->last_use = (uint32_t)writer->thread->version;
    channel->received++;
}

/* Says that the operation's channels may have fewer messages pending than their counts show. */
void rw_channel_doubt(const struct rw_writer *writer, const struct rw_operation *operation);

#endif
