/* Sent and received counts. A peer's totals stay exact however many channels come and go. */
#ifndef RW_TELEMETRY_CHANNELS_H
#define RW_TELEMETRY_CHANNELS_H

#include "telemetry/thread.h"

/* Returns the send's number on this thread's channel: never more than its true number on the whole channel.
 */
uint64_t rw_channel_count_send(const struct rw_writer *writer, const struct rw_operation *send);

/* The operation has the actual source and tag, not wildcards. */
void rw_channel_count_receive(const struct rw_writer *writer, const struct rw_operation *receive);

/* Says that the operation's channels may have fewer messages pending than their counts show. */
void rw_channel_doubt(const struct rw_writer *writer, const struct rw_operation *operation);

#endif
