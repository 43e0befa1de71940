/* What ranks say to each other, on every transport. Both ends have the same byte order: the magic checks it.
 */
#ifndef RW_TRANSPORT_WIRE_H
#define RW_TRANSPORT_WIRE_H

#include "transport/core.h"

#define RW_HELLO_MAGIC UINT32_C(0x4c485752) /* "RWHL" */

enum {
    RW_WIRE_VERSION = 1,
    /* Credit is counted in these. A message costs one more than it fills, for its record in the receiver. */
    RW_CREDIT_BYTES = 64,
    RW_MIN_WINDOW = (128 << 10) / RW_CREDIT_BYTES,
};

enum rw_hello_kind {
    RW_HELLO_REQUEST = 1,
    RW_HELLO_ACCEPT,
    /* The two ranks asked each other at once, and the other request stands. */
    RW_HELLO_CROSSED,
};

struct rw_hello {
    uint32_t magic;
    uint16_t version;
    uint16_t kind;
    uint64_t run;
    /* From the two ranks' addresses. A stranger knows neither. */
    uint64_t source_secret;
    uint64_t destination_secret;
    int32_t source;
    int32_t destination;
    /* Counts the requester's tries from 1. A reply repeats it. */
    uint32_t attempt;
    /* The credit that the source grants. */
    uint32_t window;
    /* The source's, for error messages. It need not be terminated. */
    char host[RW_HOST_BYTES + 4];
};

enum rw_frame_type {
    /* A message, or its start. label: the tag. extent: the message's length. */
    RW_FRAME_MESSAGE = 1,
    /* The next bytes of the message that was started. */
    RW_FRAME_MORE,
    /* A message that stays with its sender until it is matched. As MESSAGE, with a body. */
    RW_FRAME_OFFER,
    /* Asks for bytes body.offset to extent of an offer. label: the send. */
    RW_FRAME_REQUEST,
    /* Bytes that were asked for, from offset `extent`. label: the receive. */
    RW_FRAME_DATA,
    /* The bytes that were asked for are in the receiver's buffer. label: the receive. */
    RW_FRAME_WRITTEN,
    /* The receiver needs no more of an offer. label: the send. */
    RW_FRAME_RELEASE,
    /* Only its credit and flags. */
    RW_FRAME_CREDIT,
    RW_FRAME_BYE,
    /* The peer answers with PONG as soon as it polls. */
    RW_FRAME_PING,
    RW_FRAME_PONG,
};

enum rw_frame_flag {
    /* The frame's sender holds many unreceived messages, so credit may not come back soon. */
    RW_FLAG_CONGESTED = 1 << 0,
    /* On an offer: the message is in one piece. */
    RW_FLAG_CONTIGUOUS = 1 << 1,
    /* On a request: it also releases the offer. */
    RW_FLAG_LAST = 1 << 2,
    /* On data: the offer is not released yet, so the transport may go on reading the buffer after it has
     * taken it. */
    RW_FLAG_ZERO_COPY = 1 << 3,
    RW_FLAG_LIMIT = 1 << 4,
};

struct rw_frame {
    uint8_t type;
    uint8_t flags;
    uint16_t credit;
    /* Of the payload that follows. */
    uint32_t bytes;
    uint32_t label;
    uint32_t extent;
};

/* The payload of an offer or a request. */
struct rw_body {
    /* What its sender calls its own transfer. */
    uint32_t id;
    uint32_t offset;
    /* Lets the transport reach the buffer directly, or 0. */
    uint64_t handle;
};

static inline uint32_t rw_credit_cost(uint32_t bytes)
{
    return 1 + (bytes + RW_CREDIT_BYTES - 1) / RW_CREDIT_BYTES;
}

/* Whether the frame makes sense by itself, whatever came before it. */
static inline bool rw_frame_is_valid(const struct rw_frame *frame)
{
    if (frame->extent > RW_MAX_MESSAGE_BYTES)
        return false;
    switch (frame->type) {
    case RW_FRAME_MESSAGE:
        return frame->label <= INT32_MAX && frame->bytes <= frame->extent;
    case RW_FRAME_OFFER:
        return frame->label <= INT32_MAX && frame->bytes == sizeof(struct rw_body);
    case RW_FRAME_REQUEST:
        return frame->bytes == sizeof(struct rw_body);
    case RW_FRAME_MORE:
    case RW_FRAME_DATA:
        return frame->bytes > 0 && frame->bytes <= RW_MAX_MESSAGE_BYTES;
    case RW_FRAME_WRITTEN:
    case RW_FRAME_RELEASE:
    case RW_FRAME_CREDIT:
    case RW_FRAME_BYE:
    case RW_FRAME_PING:
    case RW_FRAME_PONG:
        return frame->bytes == 0;
    default:
        return false;
    }
}

static inline bool rw_hello_is_valid(const struct rw_hello *hello)
{
    return hello->magic == RW_HELLO_MAGIC && hello->version == RW_WIRE_VERSION &&
           hello->kind >= RW_HELLO_REQUEST && hello->kind <= RW_HELLO_CROSSED && hello->source >= 0 &&
           hello->attempt > 0 && hello->window >= RW_MIN_WINDOW && hello->window <= INT32_MAX;
}

#endif
