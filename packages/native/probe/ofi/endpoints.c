/* Endpoints: what is posted on them, and where they connect. */
#include "probe/ofi/watch.h"

#include <errno.h>
#include <sys/types.h>

enum {
    CLASS_QUEUE = 14,
    BASIC_BIND = 2,
    BASIC_CONTROL = 3,
    ENDPOINT_SENDER = 4,
    ENDPOINT_RECEIVER = 5,
    CONNECTING_NAME = 2,
    CONNECTING_CONNECT = 4,
    CONTROL_ENABLE = 6,
    BINDS_RECEIVES = 1 << 10,
    BINDS_SENDS = 1 << 11,
};

/* A post's flags. */
enum {
    SENDS = 0,
    RECEIVES = 1,
    /* An inject has no completion, so it counts as one at once. */
    INJECTS = 2,
};

static rw_word post(const struct rw_stub *stub, const struct rw_frame *frame)
{
    const struct rw_ofi_record *record;
    ssize_t result = (ssize_t)rw_ofi_forward_counted(stub, frame, &record);
    uint8_t flags = rw_ofi_hook_of(stub)->flags;
    struct rw_queue *counters = !record ? NULL : flags == RECEIVES ? record->receives : record->sends;
    if (counters) {
        rw_tally(&counters->posted, result == 0);
        rw_tally(&counters->completed, result == 0 && flags == INJECTS);
        rw_tally(&counters->retries, result == -EAGAIN);
        rw_tally(&counters->errors, result != 0 && result != -EAGAIN);
    }
    return (rw_word)result;
}

/* The three tables have their calls in the same order: three that take data in, and six that give it out. */
/* clang-format off */
#define POSTS(incoming, a1, a2, a3, a4, a5, a6, a7, a8, a9) { \
    {1, a1, incoming, post}, {2, a2, incoming, post}, {3, a3, incoming, post}, \
    {4, a4, SENDS, post}, {5, a5, SENDS, post}, {6, a6, SENDS, post}, \
    {7, a7, INJECTS, post}, {8, a8, SENDS, post}, {9, a9, INJECTS, post}, {0}}
/* clang-format on */
static const struct rw_ofi_hook MESSAGES[] = POSTS(RECEIVES, 6, 6, 3, 6, 6, 3, 4, 7, 5);
static const struct rw_ofi_hook REMOTE_MEMORY[] = POSTS(SENDS, 8, 8, 3, 8, 8, 3, 6, 9, 7);
static const struct rw_ofi_hook TAGGED[] = POSTS(RECEIVES, 8, 8, 3, 7, 7, 3, 5, 8, 6);

/* Makes the call. Returns the endpoint's record if it has one and the call succeeded. */
static struct rw_ofi_record *forward(const struct rw_stub *stub, const struct rw_frame *frame,
                                     rw_word *result)
{
    *result = rw_ofi_forward(stub, frame);
    return (int)*result == 0 ? rw_ofi_record_of(rw_frame_argument(frame, 1)) : NULL;
}

static rw_word bind_endpoint(const struct rw_stub *stub, const struct rw_frame *frame)
{
    rw_word result;
    struct rw_ofi_record *record = forward(stub, frame, &result);
    const struct rw_ofi_object *other = (const struct rw_ofi_object *)rw_frame_argument(frame, 2);
    const struct rw_ofi_record *queue = record ? rw_ofi_record_of((rw_word)other) : NULL;
    rw_word flags = queue && other->class == CLASS_QUEUE ? rw_frame_argument(frame, 3) : 0;
    if (flags & BINDS_SENDS)
        record->sends = queue->sends;
    if (flags & BINDS_RECEIVES)
        record->receives = queue->receives;
    return result;
}

/* Providers choose their functions for data as late as when the endpoint is enabled. */
static rw_word control_endpoint(const struct rw_stub *stub, const struct rw_frame *frame)
{
    rw_word result;
    const struct rw_ofi_record *record = forward(stub, frame, &result);
    const struct rw_ofi_object *endpoint = (const struct rw_ofi_object *)rw_frame_argument(frame, 1);
    if (record && (int)rw_frame_argument(frame, 2) == CONTROL_ENABLE && endpoint->class != CLASS_QUEUE &&
        (record->sends || record->receives)) {
        rw_ofi_hook(endpoint->messages, MESSAGES);
        rw_ofi_hook(endpoint->remote_memory, REMOTE_MEMORY);
        rw_ofi_hook(endpoint->tagged, TAGGED);
    }
    return result;
}

static rw_word get_name(const struct rw_stub *stub, const struct rw_frame *frame)
{
    rw_word result;
    const struct rw_ofi_record *record = forward(stub, frame, &result);
    if (record && !record->origin.is_inner)
        rw_ofi_publish_address(&record->origin, (const void *)rw_frame_argument(frame, 2),
                               *(const size_t *)rw_frame_argument(frame, 3));
    return result;
}

static rw_word connect_endpoint(const struct rw_stub *stub, const struct rw_frame *frame)
{
    struct rw_ofi_record *record = rw_ofi_record_of(rw_frame_argument(frame, 1));
    if (record)
        rw_ofi_format_address(&record->origin, (const void *)rw_frame_argument(frame, 2), record->peer);
    return rw_ofi_forward(stub, frame);
}

/* The halves of a scalable endpoint. */
static rw_word open_half(const struct rw_stub *stub, const struct rw_frame *frame)
{
    rw_word result;
    const struct rw_ofi_record *whole = forward(stub, frame, &result);
    struct rw_ofi_object *half = whole ? *(struct rw_ofi_object **)rw_frame_argument(frame, 4) : NULL;
    struct rw_ofi_record *record = half ? rw_ofi_record_add(half, &whole->origin) : NULL;
    if (record)
        rw_ofi_watch_endpoint(half, record);
    return result;
}

void rw_ofi_watch_endpoint(struct rw_ofi_object *endpoint, struct rw_ofi_record *record)
{
    static const struct rw_ofi_hook BASICS[] = {
        {BASIC_BIND, 3, 0, bind_endpoint}, {BASIC_CONTROL, 3, 0, control_endpoint}, {0}};
    static const struct rw_ofi_hook CALLS[] = {
        {ENDPOINT_SENDER, 5, 0, open_half}, {ENDPOINT_RECEIVER, 5, 0, open_half}, {0}};
    static const struct rw_ofi_hook CONNECTING[] = {
        {CONNECTING_NAME, 3, 0, get_name}, {CONNECTING_CONNECT, 4, 0, connect_endpoint}, {0}};
    (void)record;
    rw_ofi_hook(endpoint->basics, BASICS);
    rw_ofi_hook(endpoint->calls, CALLS);
    rw_ofi_hook(endpoint->connecting, CONNECTING);
}
