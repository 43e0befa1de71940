/* Endpoints: what is posted on them, and where they connect. A provider may free its tables, so it gets them
 * back to close. */
#include "probe/ofi/objects.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/types.h>

enum {
    CLASS_ENDPOINT = 3,
    BASIC_CLOSE = 1,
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

struct record {
    struct rw_ofi_table basics;
    struct rw_ofi_table calls;
    struct rw_ofi_table connecting;
    struct rw_ofi_table messages;
    struct rw_ofi_table remote_memory;
    struct rw_ofi_table tagged;
    struct rw_ofi_origin origin;
    struct rw_queue *sends;
    struct rw_queue *receives;
    char peer[RW_ADDRESS_BYTES];
};

/* An inject has no completion, so it counts as one at once. */
static inline ssize_t count_post(struct rw_queue *counters, ssize_t result, bool is_inject)
{
    if (--rw_ofi_depth > 0 || !counters)
        return result;
    counters->posted += result == 0;
    counters->completed += result == 0 && is_inject;
    counters->retries += result == -EAGAIN;
    counters->errors += result != 0 && result != -EAGAIN;
    return result;
}

/* The three tables have their calls in the same order: three that take data in, and six that give it out. */
/* clang-format off */
#define POSTS(ROW, table, incoming, a1, a2, a3, a4, a5, a6, a7, a8, a9) \
    ROW(table, 1, a1, incoming, false) \
    ROW(table, 2, a2, incoming, false) \
    ROW(table, 3, a3, incoming, false) \
    ROW(table, 4, a4, sends, false) \
    ROW(table, 5, a5, sends, false) \
    ROW(table, 6, a6, sends, false) \
    ROW(table, 7, a7, sends, true) \
    ROW(table, 8, a8, sends, false) \
    ROW(table, 9, a9, sends, true)
/* clang-format on */
#define MESSAGE_POSTS(ROW) POSTS(ROW, messages, receives, 6, 6, 3, 6, 6, 3, 4, 7, 5)
#define REMOTE_MEMORY_POSTS(ROW) POSTS(ROW, remote_memory, sends, 8, 8, 3, 8, 8, 3, 6, 9, 7)
#define TAGGED_POSTS(ROW) POSTS(ROW, tagged, receives, 8, 8, 3, 7, 7, 3, 5, 8, 6)

#define DEFINITION(table, place, arity, queue, is_inject)                                                    \
    static ssize_t post_##table##_##place(RW_LIST(arity, RW_PARAMETER))                                      \
    {                                                                                                        \
        const rw_word *copy = ((const struct rw_ofi_object *)argument_1)->table;                             \
        struct rw_queue *counters = ((const struct record *)rw_ofi_record(copy))->queue;                     \
        rw_ofi_depth++;                                                                                      \
        return count_post(                                                                                   \
            counters, (ssize_t)RW_OFI_ORIGINAL(copy, place, arity)(RW_LIST(arity, RW_ARGUMENT)), is_inject); \
    }
#define REPLACEMENT(table, place, ...) {place, post_##table##_##place},

MESSAGE_POSTS(DEFINITION)
REMOTE_MEMORY_POSTS(DEFINITION)
TAGGED_POSTS(DEFINITION)
static const struct rw_ofi_replacement MESSAGES[] = {MESSAGE_POSTS(REPLACEMENT){10, NULL}};
static const struct rw_ofi_replacement REMOTE_MEMORY[] = {REMOTE_MEMORY_POSTS(REPLACEMENT){10, NULL}};
static const struct rw_ofi_replacement TAGGED[] = {TAGGED_POSTS(REPLACEMENT){10, NULL}};

static int close_endpoint(struct rw_ofi_object *endpoint)
{
    struct record *record = rw_ofi_record(endpoint->basics);
    int (*close)(struct rw_ofi_object *) =
        (int (*)(struct rw_ofi_object *))record->basics.original[BASIC_CLOSE];
    rw_ofi_give_back(&endpoint->basics, &record->basics);
    rw_ofi_give_back(&endpoint->calls, &record->calls);
    rw_ofi_give_back(&endpoint->connecting, &record->connecting);
    rw_ofi_give_back(&endpoint->messages, &record->messages);
    rw_ofi_give_back(&endpoint->remote_memory, &record->remote_memory);
    rw_ofi_give_back(&endpoint->tagged, &record->tagged);
    /* A provider's thread may be in one of the copies until the endpoint has closed. */
    int result = close(endpoint);
    if (result == 0)
        free(record);
    return result;
}

static int bind_endpoint(const struct rw_ofi_object *endpoint, const struct rw_ofi_object *other,
                         uint64_t flags)
{
    struct record *record = rw_ofi_record(endpoint->basics);
    int result =
        (int)RW_OFI_ORIGINAL(endpoint->basics, BASIC_BIND, 3)((rw_word)endpoint, (rw_word)other, flags);
    struct rw_queue *counters = result == 0 ? rw_ofi_counters_of(other) : NULL;
    if (counters && flags & BINDS_SENDS)
        record->sends = counters;
    if (counters && flags & BINDS_RECEIVES)
        record->receives = counters;
    return result;
}

/* Providers choose their functions for data as late as when the endpoint is enabled. */
static int control_endpoint(struct rw_ofi_object *endpoint, int command, rw_word argument)
{
    struct record *record = rw_ofi_record(endpoint->basics);
    int result = (int)RW_OFI_ORIGINAL(endpoint->basics, BASIC_CONTROL, 3)((rw_word)endpoint, (rw_word)command,
                                                                          argument);
    if (result == 0 && command == CONTROL_ENABLE && (record->sends || record->receives)) {
        rw_ofi_take_over(&endpoint->messages, &record->messages, record, MESSAGES);
        rw_ofi_take_over(&endpoint->remote_memory, &record->remote_memory, record, REMOTE_MEMORY);
        rw_ofi_take_over(&endpoint->tagged, &record->tagged, record, TAGGED);
    }
    return result;
}

static int get_name(const struct rw_ofi_object *endpoint, const void *address, const size_t *length)
{
    const struct record *record = rw_ofi_record(endpoint->connecting);
    int result = (int)RW_OFI_ORIGINAL(endpoint->connecting, CONNECTING_NAME,
                                      3)((rw_word)endpoint, (rw_word)address, (rw_word)length);
    if (result == 0 && !record->origin.is_inner)
        rw_ofi_publish_address(&record->origin, address, *length);
    return result;
}

static int connect_endpoint(const struct rw_ofi_object *endpoint, const void *address, rw_word data,
                            rw_word length)
{
    struct record *record = rw_ofi_record(endpoint->connecting);
    rw_ofi_format_address(&record->origin, address, record->peer);
    return (int)RW_OFI_ORIGINAL(endpoint->connecting, CONNECTING_CONNECT, 4)((rw_word)endpoint,
                                                                             (rw_word)address, data, length);
}

/* The halves of a scalable endpoint. */
#define OPENER(name, place)                                                                \
    static int name(RW_LIST(5, RW_PARAMETER))                                              \
    {                                                                                      \
        const rw_word *table = ((const struct rw_ofi_object *)argument_1)->calls;          \
        int result = (int)RW_OFI_ORIGINAL(table, place, 5)(RW_LIST(5, RW_ARGUMENT));       \
        if (result == 0)                                                                   \
            rw_ofi_watch_endpoint(*(struct rw_ofi_object **)argument_4,                    \
                                  &((const struct record *)rw_ofi_record(table))->origin); \
        return result;                                                                     \
    }

OPENER(open_sender, ENDPOINT_SENDER)
OPENER(open_receiver, ENDPOINT_RECEIVER)

static const struct rw_ofi_replacement BASICS[] = {
    {BASIC_CLOSE, close_endpoint}, {BASIC_BIND, bind_endpoint}, {BASIC_CONTROL, control_endpoint}, {5, NULL}};
static const struct rw_ofi_replacement CALLS[] = {
    {ENDPOINT_SENDER, open_sender}, {ENDPOINT_RECEIVER, open_receiver}, {8, NULL}};
static const struct rw_ofi_replacement CONNECTING[] = {
    {CONNECTING_NAME, get_name}, {CONNECTING_CONNECT, connect_endpoint}, {9, NULL}};

void rw_ofi_watch_endpoint(struct rw_ofi_object *endpoint, const struct rw_ofi_origin *origin)
{
    struct record *record = calloc(1, sizeof *record);
    if (!record || !rw_ofi_take_over(&endpoint->basics, &record->basics, record, BASICS)) {
        free(record);
        return;
    }
    record->origin = *origin;
    rw_ofi_take_over(&endpoint->calls, &record->calls, record, CALLS);
    rw_ofi_take_over(&endpoint->connecting, &record->connecting, record, CONNECTING);
}

const char *rw_ofi_peer_of(const struct rw_ofi_object *object)
{
    bool is_watched = object && object->class == CLASS_ENDPOINT && rw_ofi_is_taken(object->basics, BASICS);
    return is_watched ? ((const struct record *)rw_ofi_record(object->basics))->peer : NULL;
}
