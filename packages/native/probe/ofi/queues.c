/* Completion queues and event queues. These are the API's counts, not what the hardware holds. */
#include "probe/ofi/watch.h"
#include "probe/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

enum {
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
    rw_word object;
    rw_word unused[2];
    int code;
};

static rw_word read_queue(const struct rw_stub *stub, const struct rw_frame *frame)
{
    const struct rw_ofi_record *record;
    ssize_t count = (ssize_t)rw_ofi_forward_counted(stub, frame, &record);
    struct rw_queue *counters = record ? record->sends : NULL;
    if (counters) {
        rw_tally(&counters->polls, 1);
        rw_tally(&counters->completed, count > 0 ? (uint64_t)count : 0);
        rw_thread_note_progress();
    }
    return (rw_word)count;
}

/* A probe that finds nothing, and a receive that is cancelled, end as errors in every healthy job. */
static rw_word read_queue_error(const struct rw_stub *stub, const struct rw_frame *frame)
{
    const struct rw_ofi_record *record = rw_ofi_record_of(rw_frame_argument(frame, 1));
    struct rw_queue *counters = record ? record->sends : NULL;
    ssize_t count = (ssize_t)rw_ofi_forward(stub, frame);
    if (!counters || count <= 0)
        return (rw_word)count;
    int code = abs(((const struct failed_completion *)rw_frame_argument(frame, 2))->code);
    rw_tally(&counters->completed, 1);
    if (code == 0 || code == ENOMSG || code == ECANCELED)
        return (rw_word)count;
    char text[RW_NAME_BYTES];
    snprintf(text, sizeof text, "error %d %s", code, rw_event_cause_of(code));
    rw_tally(&counters->errors, 1);
    rw_copy_text(counters->last_error, sizeof counters->last_error, text);
    rw_event_record((struct rw_connection_note){"libfabric", "fi_cq_readerr", rw_event_meaning_of(code),
                                                RW_NONE, code, .detail = rw_event_cause_of(code)});
    return (rw_word)count;
}

void rw_ofi_watch_queue(struct rw_ofi_object *queue, struct rw_ofi_record *record)
{
    static const struct rw_ofi_hook CALLS[] = {
        {QUEUE_READ, 3, 0, read_queue},
        {QUEUE_READ_FROM, 4, 0, read_queue},
        {QUEUE_READ_ERROR, 3, 0, read_queue_error},
        {QUEUE_WAIT, 5, 0, read_queue},
        {QUEUE_WAIT_FROM, 6, 0, read_queue},
        {0},
    };
    char name[RW_NAME_BYTES];
    snprintf(name, sizeof name, "libfabric %s", record->origin.provider);
    if (!record->origin.is_inner && !record->sends && rw_ofi_hook(queue->calls, CALLS))
        record->sends = record->receives = rw_queue_add(rw_process_segment, name);
}

static const char *peer_of(rw_word endpoint)
{
    const struct rw_ofi_record *record = rw_ofi_record_of(endpoint);
    return record ? record->peer : NULL;
}

/* Both calls take the queue, the kind and the entry first, and the flags last. A wait is built from a read.
 */
static rw_word read_event(const struct rw_stub *stub, const struct rw_frame *frame)
{
    static const struct {
        const char *name;
        enum rw_meaning meaning;
    } KINDS[] = {[1] = {"FI_CONNREQ", RW_MEANS_NOTHING},
                 {"FI_CONNECTED", RW_MEANS_CONNECTED},
                 {"FI_SHUTDOWN", RW_MEANS_CLOSED}};
    static RW_PER_THREAD bool is_reading;
    if (is_reading || !rw_ofi_record_of(rw_frame_argument(frame, 1)))
        return rw_ofi_forward(stub, frame);
    is_reading = true;
    ssize_t length = (ssize_t)rw_ofi_forward(stub, frame);
    is_reading = false;

    const uint32_t *kind = (const uint32_t *)rw_frame_argument(frame, 2);
    bool is_taken = length >= (ssize_t)sizeof(rw_word) &&
                    !(rw_frame_argument(frame, rw_ofi_hook_of(stub)->arity) & FLAG_PEEK);
    if (is_taken && kind && *kind > 0 && *kind < sizeof KINDS / sizeof *KINDS)
        rw_event_record((struct rw_connection_note){
            "libfabric", KINDS[*kind].name, KINDS[*kind].meaning, RW_NONE,
            .remote_address = peer_of(*(const rw_word *)rw_frame_argument(frame, 3))});
    return (rw_word)length;
}

/* A refusal is no fault: it is how two ranks that dial each other end with one connection. */
static rw_word read_event_error(const struct rw_stub *stub, const struct rw_frame *frame)
{
    const struct failed_event *failure = (const struct failed_event *)rw_frame_argument(frame, 2);
    ssize_t length = (ssize_t)rw_ofi_forward(stub, frame);
    int code = length > 0 && rw_ofi_record_of(rw_frame_argument(frame, 1)) ? abs(failure->code) : 0;
    if (code != 0)
        rw_event_record((struct rw_connection_note){
            "libfabric", "fi_eq_readerr", code == ECONNREFUSED ? RW_MEANS_NOTHING : rw_event_meaning_of(code),
            RW_NONE, code, rw_event_cause_of(code), .remote_address = peer_of(failure->object)});
    return (rw_word)length;
}

void rw_ofi_watch_events(struct rw_ofi_object *queue, struct rw_ofi_record *record)
{
    static const struct rw_ofi_hook CALLS[] = {{EVENTS_READ, 5, 0, read_event},
                                               {EVENTS_READ_ERROR, 3, 0, read_event_error},
                                               {EVENTS_WAIT, 6, 0, read_event},
                                               {0}};
    (void)record;
    rw_ofi_hook(queue->calls, CALLS);
}
