/* Messages between a site agent, its helper and the helper's inspectors, on a stream socket. */
#ifndef RW_HOST_CHANNEL_H
#define RW_HOST_CHANNEL_H

#include "host/export.h"

#include <stdbool.h>
#include <stdint.h>

/* All 32 bits wide, so that TypeScript has it as an Int32Array. The body follows it. */
struct rw_message {
    /* What is asked, or in an answer the result, which is negative for a failure. */
    int32_t code;
    int32_t rank;
    int32_t body_bytes;
    /* -1 for none. Sending one leaves it open. */
    int32_t fds[2];
};

#define RW_NO_FDS .fds = {-1, -1}

enum rw_received {
    RW_RECEIVED_CLOSED = -1,
    RW_RECEIVED_NOTHING_YET,
    RW_RECEIVED,
};

RW_HOST_EXPORT bool rw_channel_pair(int32_t *ends);

RW_HOST_EXPORT bool rw_channel_send(int channel, const struct rw_message *message, const void *body);

/* The timeout is for the message to begin, and -1 is none. A body that does not fit closes the channel. */
RW_HOST_EXPORT enum rw_received rw_channel_receive(int channel, struct rw_message *message, void *body,
                                                   int32_t capacity, int timeout_ms);

void rw_message_close_fds(struct rw_message *message);

#endif
