#include "transport/trace.h"

#include "telemetry/fabric.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *const CALL_NAMES[] = {
    [RW_CALL_OPEN] = "rw_core_open",           [RW_CALL_SEND] = "rw_send",
    [RW_CALL_RECEIVE] = "rw_receive",          [RW_CALL_WAIT] = "rw_cq_wait",
    [RW_CALL_CONNECT] = "rw_core_connect_all", [RW_CALL_CLOSE] = "rw_core_close",
};

static void describe_rank(struct rw_segment *segment, const struct rw_core_options *options)
{
    for (size_t call = 0; call < sizeof CALL_NAMES / sizeof *CALL_NAMES; call++)
        rw_segment_name_call(segment, (uint16_t)call, CALL_NAMES[call]);
    rw_copy_text(segment->header.library, sizeof segment->header.library, "rankwatch transport core");
    rw_segment_record_settings(segment, environ);
    segment->communicators[0] = (struct rw_communicator){
        .id = RW_TRACE_WORLD, .size = options->size, .index = options->rank, .name = "the run"};

    segment->header.thread_level = options->is_thread_safe ? RW_LEVEL_MULTIPLE : RW_LEVEL_SINGLE;
    /* All threads write as one, under the lock, so the segment does not show what each is waiting for. */
    if (options->is_thread_safe)
        rw_segment_note_gap(segment, RW_GAP_THREADS);
    segment->header.phase = RW_PHASE_RUNNING;
}

bool rw_trace_open(struct rw_trace *trace, const struct rw_core_options *options)
{
    struct rw_segment *segment = options->segment;
    if (!segment) {
        segment = mmap(NULL, sizeof *segment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (segment == MAP_FAILED)
            return false;
        trace->owns_segment = true;
    }
    rw_writer_attach(&trace->writer, segment, 0, (int32_t)syscall(SYS_gettid));
    rw_thread_begin(trace->writer.thread);
    describe_rank(segment, options);
    /* Every blocking call is like this one but for its name and kind. */
    struct rw_operation call = {.peer = RW_NONE, .tag = RW_NONE, .bytes = RW_NONE, .call = RW_CALL_OPEN};
    rw_thread_set_call(trace->writer.thread, &call, RW_THREAD_OUTSIDE);
    trace->posted_receives = rw_trace_add_queue(trace, "posted receives");
    trace->unexpected = rw_trace_add_queue(trace, "unexpected messages");
    trace->backlog = rw_trace_add_queue(trace, "send backlog");
    trace->handshakes = rw_trace_add_queue(trace, "handshakes");
    rw_thread_complete(trace->writer.thread);
    return true;
}

void rw_trace_close(struct rw_trace *trace)
{
    if (trace->owns_segment)
        rw_segment_unmap(trace->writer.segment);
}

/* Never NULL: the core's own queues and RW_MAX_CQS fit the table of a fresh segment. */
struct rw_queue *rw_trace_add_queue(struct rw_trace *trace, const char *name)
{
    struct rw_queue *queue = rw_queue_add(trace->writer.segment, name);
    queue->depth = 0;
    return queue;
}

void rw_trace_publish(struct rw_trace *trace, const struct rw_operation *operation, bool is_awaited)
{
    const struct rw_writer *writer = &trace->writer;
    if (trace->published_requests == RW_MAX_REQUESTS) {
        rw_segment_note_gap(writer->segment, RW_GAP_UNTRACKED_CALL);
        return;
    }
    uint32_t entry = trace->published_requests++;
    /* The ring has only finished transfers, so these are numbered past its end. */
    writer->segment->requests[entry] =
        (struct rw_request){.operation = *operation, .order = writer->thread->recent_count + entry};
    writer->segment->request_keys[entry] = 1;
    /* The version that the commit will set. */
    writer->segment->wait_marks[entry] = is_awaited ? writer->thread->version + 1 : 0;
}

void rw_trace_end_publishing(struct rw_trace *trace, bool until_any)
{
    trace->writer.thread->shape.unknown_requests = 0;
    trace->writer.thread->shape.until_any = until_any;
    rw_thread_commit(trace->writer.thread, trace->state);
}

void rw_trace_withdraw(struct rw_trace *trace)
{
    while (trace->published_requests > 0)
        trace->writer.segment->request_keys[--trace->published_requests] = 0;
    trace->writer.thread->shape.unknown_requests = 1;
}
