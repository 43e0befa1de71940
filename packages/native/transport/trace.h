/*
 * The core's telemetry, in the form in which the probe writes MPI's, so that one diagnosis serves both.
 * Open transfers are published only once a wait has gone idle. Until then the wait says that it has requests
 * that the table lacks, which forbids a proof, and a message costs only its counts.
 */
#ifndef RW_TRANSPORT_TRACE_H
#define RW_TRANSPORT_TRACE_H

#include "telemetry/channels.h"
#include "transport/core.h"
#include "transport/processor.h"

enum rw_core_call {
    RW_CALL_OPEN,
    RW_CALL_SEND,
    RW_CALL_RECEIVE,
    RW_CALL_WAIT,
    RW_CALL_CONNECT,
    RW_CALL_CLOSE,
};

enum {
    RW_TRACE_WORLD = 1
};

struct rw_trace {
    struct rw_writer writer;
    enum rw_thread_state state;
    uint32_t published_requests;
    /* That of the last message, which is most often that of the next. */
    struct rw_channel *channel;
    struct rw_queue *posted_receives;
    struct rw_queue *unexpected;
    struct rw_queue *backlog;
    /* Counts hellos, the dropped ones as errors, and repeated attempts as retries. */
    struct rw_queue *handshakes;
    bool owns_segment;
};

bool rw_trace_open(struct rw_trace *trace, const struct rw_core_options *options);
void rw_trace_close(struct rw_trace *trace);

/* A queue that knows its depth. */
struct rw_queue *rw_trace_add_queue(struct rw_trace *trace, const char *name);

/* Publishing is rw_trace_begin, each request, and then the end. It lasts until the next change to any table.
 */
void rw_trace_publish(struct rw_trace *trace, const struct rw_operation *operation, bool is_awaited);
void rw_trace_end_publishing(struct rw_trace *trace, bool until_any);
void rw_trace_withdraw(struct rw_trace *trace);

static inline void rw_trace_begin(struct rw_trace *trace)
{
    rw_thread_begin(trace->writer.thread);
    if (trace->published_requests > 0)
        rw_trace_withdraw(trace);
}

/* In place and field by field, for the reason that processor.h gives. */
static inline void rw_trace_describe(struct rw_operation *operation, enum rw_operation_kind kind,
                                     int32_t peer, uint32_t tag, size_t bytes)
{
    operation->comm = RW_TRACE_WORLD;
    operation->bytes = (int64_t)bytes;
    operation->sequence = 0;
    operation->peer = peer;
    operation->tag = (int32_t)tag;
    operation->call = kind == RW_OP_RECEIVE ? RW_CALL_RECEIVE : RW_CALL_SEND;
    operation->kind = (uint8_t)kind;
}

/* Begins a write, and adds a finished operation to the ring. */
static inline struct rw_operation *rw_trace_begin_finished(struct rw_trace *trace,
                                                           enum rw_operation_kind kind, int32_t peer,
                                                           uint32_t tag, size_t bytes)
{
    rw_trace_begin(trace);
    struct rw_operation *operation = rw_writer_next_recent(&trace->writer);
    rw_trace_describe(operation, kind, peer, tag, bytes);
    trace->writer.thread->completed++;
    return operation;
}

/* The peer and tag are the operation's. Reading them back from it would be one wide load of two new stores.
 */
static inline struct rw_channel *
rw_trace_channel(struct rw_trace *trace, const struct rw_operation *operation, int32_t peer, uint32_t tag)
{
    if (!trace->channel || trace->channel->peer != peer || trace->channel->tag != (int32_t)tag)
        trace->channel = rw_channel_find(&trace->writer, operation);
    return trace->channel;
}

/* Returns the send's number on its channel. */
RW_ALWAYS_INLINE uint64_t rw_trace_sent(struct rw_trace *trace, int32_t peer, uint32_t tag, size_t bytes)
{
    struct rw_operation *send = rw_trace_begin_finished(trace, RW_OP_SEND, peer, tag, bytes);
    struct rw_channel *channel = rw_trace_channel(trace, send, peer, tag);
    uint64_t sequence = rw_channel_add_send(channel, trace->writer.thread, (int64_t)bytes);
    send->sequence = sequence;
    rw_thread_commit(trace->writer.thread, trace->state);
    return sequence;
}

RW_ALWAYS_INLINE void rw_trace_received(struct rw_trace *trace, int32_t peer, uint32_t tag, size_t bytes)
{
    const struct rw_operation *receive = rw_trace_begin_finished(trace, RW_OP_RECEIVE, peer, tag, bytes);
    rw_channel_add_receive(rw_trace_channel(trace, receive, peer, tag), trace->writer.thread);
    rw_thread_commit(trace->writer.thread, trace->state);
}

/* For a change that the counts do not show, and that makes the published transfers out of date. */
static inline void rw_trace_moved(struct rw_trace *trace)
{
    rw_trace_begin(trace);
    rw_thread_commit(trace->writer.thread, trace->state);
}

static inline void rw_trace_block(struct rw_trace *trace, enum rw_core_call call)
{
    rw_trace_begin(trace);
    struct rw_operation *operation = trace->writer.thread->operations;
    operation->call = (uint16_t)call;
    operation->kind = call == RW_CALL_WAIT ? RW_OP_REQUESTS : RW_OP_OPAQUE;
    operation->sequence = call == RW_CALL_WAIT ? RW_NO_REQUEST : 0;
    trace->writer.thread->shape.unknown_requests = call == RW_CALL_WAIT;
    trace->state = RW_THREAD_BLOCKED;
    rw_thread_commit(trace->writer.thread, trace->state);
}

static inline void rw_trace_unblock(struct rw_trace *trace)
{
    trace->state = RW_THREAD_OUTSIDE;
    rw_trace_moved(trace);
}

static inline void rw_queue_enter(struct rw_queue *queue)
{
    queue->posted++;
    queue->depth++;
}

static inline void rw_queue_leave(struct rw_queue *queue)
{
    queue->completed++;
    queue->depth--;
}

#endif
