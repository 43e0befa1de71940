/* Completion queues and event queues. These are the API's counts, not what the hardware holds. */
#include "probe/ofi/objects.h"
#include "probe/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

enum {
    CLASS_QUEUE = 14,
    QUEUE_READ = 1,
    QUEUE_READ_FROM = 2,
    QUEUE_READ_ERROR = 3,
    QUEUE_WAIT = 4,
    QUEUE_WAIT_FROM = 5,
    EVENTS_READ = 1,
    EVENTS_READ_ERROR = 2,
    EVENTS_WAIT = 4,
    FLAG_PEEK = 1 << 19,
};

/* The starts of fi_cq_err_entry and fi_eq_err_entry. */
struct failed_completion {
    rw_word unused[7];
    int code;
};

struct failed_event {
    const struct rw_ofi_object *object;
    rw_word unused[2];
    int code;
};

static const rw_word *table_of(rw_word object)
{
    return ((const struct rw_ofi_object *)object)->calls;
}

#define READER(name, place, arity)                                                                  \
    static ssize_t name(RW_LIST(arity, RW_PARAMETER))                                               \
    {                                                                                               \
        const rw_word *table = table_of(argument_1);                                                \
        rw_ofi_depth++;                                                                             \
        ssize_t count = (ssize_t)RW_OFI_ORIGINAL(table, place, arity)(RW_LIST(arity, RW_ARGUMENT)); \
        if (--rw_ofi_depth == 0) {                                                                  \
            struct rw_queue *counters = rw_ofi_record(table);                                       \
            counters->polls++;                                                                      \
            counters->completed += count > 0 ? (uint64_t)count : 0;                                 \
        }                                                                                           \
        return count;                                                                               \
    }

READER(read_queue, QUEUE_READ, 3)
READER(read_queue_from, QUEUE_READ_FROM, 4)
READER(wait_on_queue, QUEUE_WAIT, 5)
READER(wait_on_queue_from, QUEUE_WAIT_FROM, 6)

/* A probe that finds nothing, and a receive that is cancelled, end as errors in every healthy job. */
static ssize_t read_queue_error(rw_word queue, const struct failed_completion *failure, rw_word flags)
{
    ssize_t count =
        (ssize_t)RW_OFI_ORIGINAL(table_of(queue), QUEUE_READ_ERROR, 3)(queue, (rw_word)failure, flags);
    struct rw_queue *counters = rw_ofi_record(table_of(queue));
    int code = count > 0 ? abs(failure->code) : 0;
    counters->completed += count > 0;
    if (code == 0 || code == ENOMSG || code == ECANCELED)
        return count;
    char text[RW_NAME_BYTES];
    snprintf(text, sizeof text, "error %d %s", code, rw_event_cause_of(code));
    counters->errors++;
    rw_copy_text(counters->last_error, sizeof counters->last_error, text);
    rw_event_record((struct rw_connection_note){"libfabric", "fi_cq_readerr", rw_event_meaning_of(code),
                                                RW_NONE, code, .detail = rw_event_cause_of(code)});
    return count;
}

static const struct rw_ofi_replacement QUEUE_CALLS[] = {
    {QUEUE_READ, read_queue},    {QUEUE_READ_FROM, read_queue_from},    {QUEUE_READ_ERROR, read_queue_error},
    {QUEUE_WAIT, wait_on_queue}, {QUEUE_WAIT_FROM, wait_on_queue_from}, {8, NULL},
};

void rw_ofi_watch_queue(struct rw_ofi_object *queue, const struct rw_ofi_origin *origin)
{
    static struct rw_ofi_table copies[RW_MAX_QUEUES];
    static unsigned copy_count;
    char name[RW_NAME_BYTES];
    snprintf(name, sizeof name, "libfabric %s", origin->provider);
    struct rw_queue *counters = origin->is_inner ? NULL : rw_queue_add(rw_process_segment, name);
    unsigned index = counters ? __atomic_fetch_add(&copy_count, 1, __ATOMIC_RELAXED) : RW_MAX_QUEUES;
    if (index < RW_MAX_QUEUES && !rw_ofi_take_over(&queue->calls, &copies[index], counters, QUEUE_CALLS))
        counters->hidden = RW_HIDES_POSTED | RW_HIDES_COMPLETED | RW_HIDES_RETRIES;
}

struct rw_queue *rw_ofi_counters_of(const struct rw_ofi_object *object)
{
    return object && object->class == CLASS_QUEUE && rw_ofi_is_taken(object->calls, QUEUE_CALLS)
               ? rw_ofi_record(object->calls)
               : NULL;
}

static ssize_t note_event(ssize_t length, rw_word kind_pointer, rw_word entry, rw_word flags)
{
    static const struct {
        const char *name;
        enum rw_meaning meaning;
    } KINDS[] = {[1] = {"FI_CONNREQ", RW_MEANS_NOTHING},
                 {"FI_CONNECTED", RW_MEANS_CONNECTED},
                 {"FI_SHUTDOWN", RW_MEANS_CLOSED}};
    uint32_t kind = length >= (ssize_t)sizeof(rw_word) && kind_pointer && !(flags & FLAG_PEEK)
                        ? *(const uint32_t *)kind_pointer
                        : 0;
    if (kind > 0 && kind < sizeof KINDS / sizeof *KINDS)
        rw_event_record((struct rw_connection_note){
            "libfabric", KINDS[kind].name, KINDS[kind].meaning, RW_NONE,
            .remote_address = rw_ofi_peer_of(*(const struct rw_ofi_object *const *)entry)});
    return length;
}

/* A wait is built from a read. */
static RW_PER_THREAD bool is_waiting_for_event;

static ssize_t read_event(rw_word queue, rw_word kind, rw_word entry, rw_word room, rw_word flags)
{
    ssize_t length =
        (ssize_t)RW_OFI_ORIGINAL(table_of(queue), EVENTS_READ, 5)(queue, kind, entry, room, flags);
    return is_waiting_for_event ? length : note_event(length, kind, entry, flags);
}

static ssize_t wait_for_event(rw_word queue, rw_word kind, rw_word entry, rw_word room, rw_word timeout,
                              rw_word flags)
{
    is_waiting_for_event = true;
    ssize_t length =
        (ssize_t)RW_OFI_ORIGINAL(table_of(queue), EVENTS_WAIT, 6)(queue, kind, entry, room, timeout, flags);
    is_waiting_for_event = false;
    return note_event(length, kind, entry, flags);
}

/* A refusal is no fault: it is how two ranks that dial each other end with one connection. */
static ssize_t read_event_error(rw_word queue, const struct failed_event *failure, rw_word flags)
{
    ssize_t length =
        (ssize_t)RW_OFI_ORIGINAL(table_of(queue), EVENTS_READ_ERROR, 3)(queue, (rw_word)failure, flags);
    int code = length > 0 ? abs(failure->code) : 0;
    if (code != 0)
        rw_event_record((struct rw_connection_note){
            "libfabric", "fi_eq_readerr", code == ECONNREFUSED ? RW_MEANS_NOTHING : rw_event_meaning_of(code),
            RW_NONE, code, rw_event_cause_of(code), .remote_address = rw_ofi_peer_of(failure->object)});
    return length;
}

void rw_ofi_watch_events(struct rw_ofi_object *queue, const struct rw_ofi_origin *origin)
{
    static const struct rw_ofi_replacement CALLS[] = {{EVENTS_READ, read_event},
                                                      {EVENTS_READ_ERROR, read_event_error},
                                                      {EVENTS_WAIT, wait_for_event},
                                                      {6, NULL}};
    struct rw_ofi_table *copy = malloc(sizeof *copy);
    (void)origin;
    if (copy && !rw_ofi_take_over(&queue->calls, copy, NULL, CALLS))
        free(copy);
}
