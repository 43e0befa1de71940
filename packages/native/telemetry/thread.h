/*
 * A thread's own part of the segment. Nothing on this path makes a system call, takes a lock or allocates.
 * Every change that a proof could depend on goes between rw_thread_begin and rw_thread_commit, which do not
 * nest.
 */
#ifndef RW_TELEMETRY_THREAD_H
#define RW_TELEMETRY_THREAD_H

#include "telemetry/segment.h"

struct rw_writer {
    struct rw_segment *segment;
    struct rw_thread *thread;
    /* NULL for a slot that has no ring. */
    struct rw_operation *recent;
    uint32_t slot;
};

/* The caller makes sure that no live thread has the slot. */
static inline void rw_writer_attach(struct rw_writer *writer, struct rw_segment *segment, uint32_t slot,
                                    int32_t tid)
{
    struct rw_thread *thread = &segment->threads[slot];
    *writer = (struct rw_writer){segment, thread, NULL, slot};
    if (slot < RW_THREADS_WITH_RECENT)
        writer->recent = &segment->recent[(size_t)slot * RW_RECENT_OPERATIONS];
    thread->shape = (struct rw_call_shape){0};
    thread->version |= rw_first_count(slot);
    thread->recent_count |= rw_first_count(slot);
    thread->first_recent = thread->recent_count;
    thread->python_thread = 0;
    thread->tid = tid;
    rw_raise(&segment->header.thread_count, slot + 1);
}

static inline void rw_thread_detach(struct rw_thread *thread)
{
    thread->shape.state = RW_THREAD_OUTSIDE;
    thread->tid = 0;
}

static inline void rw_thread_begin(struct rw_thread *thread)
{
    thread->version++;
    /* A reader that sees any of the writes that follow also sees the odd version. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

/* Ends the write, and leaves the thread's state as it is. */
static inline void rw_thread_end(struct rw_thread *thread)
{
    /* A reader that sees the even version also sees all the writes before it. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    thread->version++;
}

static inline void rw_thread_commit(struct rw_thread *thread, enum rw_thread_state state)
{
    thread->shape.state = (uint8_t)state;
    rw_thread_end(thread);
}

/* Commits the return from a call. */
static inline void rw_thread_complete(struct rw_thread *thread)
{
    thread->completed++;
    rw_thread_commit(thread, RW_THREAD_OUTSIDE);
}

/* An empty test or probe is waiting, not progress, so entering and leaving one keep the version. */
static inline void rw_thread_leave_poll(struct rw_thread *thread)
{
    thread->shape.state = RW_THREAD_POLLED;
    thread->polls++;
}

static inline bool rw_thread_is_inside(const struct rw_thread *thread)
{
    return thread->shape.state & RW_THREAD_INSIDE;
}

static inline void rw_thread_set_call(struct rw_thread *thread, const struct rw_operation *operation,
                                      enum rw_thread_state state)
{
    thread->operations[0] = *operation;
    thread->shape = (struct rw_call_shape){.state = (uint8_t)state, .operation_count = 1};
}

/* Takes the next place in the thread's ring of operations. */
static inline struct rw_operation *rw_writer_next_recent(const struct rw_writer *writer)
{
    return &writer->recent[writer->thread->recent_count++ % RW_RECENT_OPERATIONS];
}

/* An operation in three vector registers. Left to itself, the compiler copies one field by field. */
typedef uint64_t rw_third
    __attribute__((vector_size(sizeof(struct rw_operation) / 3), may_alias, aligned(8)));
struct rw_loaded_operation {
    rw_third first, second, last;
};

static inline struct rw_loaded_operation rw_operation_load(const struct rw_operation *from)
{
    const rw_third *thirds = (const rw_third *)from;
    return (struct rw_loaded_operation){thirds[0], thirds[1], thirds[2]};
}

static inline void rw_operation_store(struct rw_operation *to, struct rw_loaded_operation loaded)
{
    rw_third *thirds = (rw_third *)to;
    thirds[0] = loaded.first;
    thirds[1] = loaded.second;
    thirds[2] = loaded.last;
}

static inline void rw_writer_remember(const struct rw_writer *writer, const struct rw_operation *operation)
{
    *rw_writer_next_recent(writer) = *operation;
}

#endif
