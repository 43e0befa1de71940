#include "transport/trace.h"

#include "telemetry/communicators.h"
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
    segment->ranges[0] = (struct rw_range){.first = 0, .count = options->size, .stride = 1};
    segment->communicators[0] = (struct rw_communicator){
        .id = RW_TRACE_WORLD, .size = options->size, .range_count = 1, .name = "the run"};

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
    rw_writer_begin(&trace->writer);
    describe_rank(segment, options);
    /* Every blocking call is like this one but for its name and kind. */
    rw_writer_set_call(
        &trace->writer,
        &(struct rw_operation){.bytes = RW_NONE, .peer = RW_NONE, .tag = RW_NONE, .call = RW_CALL_OPEN});
    trace->posted_receives = rw_trace_add_queue(trace, "posted receives");
    trace->unexpected = rw_trace_add_queue(trace, "unexpected messages");
    trace->backlog = rw_trace_add_queue(trace, "send backlog");
    trace->handshakes = rw_trace_add_queue(trace, "handshakes");
    rw_writer_complete(&trace->writer);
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
    writer->segment->requests[trace->published_requests] = (struct rw_request){
        .operation = *operation,
        .order = trace->published_requests,
        /* The version that the commit will set. */
        .awaited_version = is_awaited ? writer->thread->version + 1 : 0,
        .state = RW_REQUEST_ACTIVE,
    };
    trace->published_requests++;
}

void rw_trace_end_publishing(struct rw_trace *trace, bool until_any)
{
    trace->writer.thread->unknown_requests = 0;
    trace->writer.thread->until_any = until_any;
    rw_writer_commit(&trace->writer, trace->state);
}

void rw_trace_withdraw(struct rw_trace *trace)
{
    while (trace->published_requests > 0)
        trace->writer.segment->requests[--trace->published_requests].state = RW_REQUEST_FREE;
    trace->writer.thread->unknown_requests = 1;
}
