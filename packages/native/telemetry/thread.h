/*
 * A thread's own part of the segment. Nothing on this path makes a system call, takes a lock or allocates.
 * Every change that a proof could depend on goes between rw_writer_begin and rw_writer_commit.
 */
#ifndef RW_TELEMETRY_THREAD_H
#define RW_TELEMETRY_THREAD_H

#include "telemetry/segment.h"

struct rw_writer {
    struct rw_segment *segment;
    struct rw_thread *thread;
    uint8_t slot;
};

/* The caller makes sure that no live thread has the slot. */
static inline void rw_writer_attach(struct rw_writer *writer, struct rw_segment *segment, uint8_t slot,
                                    int32_t tid)
{
    *writer = (struct rw_writer){.segment = segment, .thread = &segment->threads[slot], .slot = slot};
    writer->thread->operation_count = 0;
    writer->thread->recent_count = 0;
    writer->thread->python_thread = 0;
    writer->thread->tid = tid;
    rw_raise(&segment->header.thread_count, slot + 1U);
}

static inline void rw_writer_detach(const struct rw_writer *writer)
{
    writer->thread->state = RW_THREAD_OUTSIDE;
    writer->thread->tid = 0;
}

static inline void rw_writer_begin(const struct rw_writer *writer)
{
    __atomic_store_n(&writer->thread->version, writer->thread->version | 1, __ATOMIC_RELAXED);
    /* A reader that sees any of the writes that follow also sees the odd version. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

static inline void rw_writer_commit(const struct rw_writer *writer, enum rw_thread_state state)
{
    writer->thread->state = (uint8_t)state;
    /* A reader that sees the even version also sees all the writes before it. */
    __atomic_store_n(&writer->thread->version, (writer->thread->version | 1) + 1, __ATOMIC_RELEASE);
}

/* Commits the return from a call. */
static inline void rw_writer_complete(const struct rw_writer *writer)
{
    writer->thread->completed++;
    rw_writer_commit(writer, RW_THREAD_OUTSIDE);
}

/* An empty test or probe is waiting, not progress, so it leaves the version alone. */
static inline void rw_writer_poll(const struct rw_writer *writer)
{
    writer->thread->state = RW_THREAD_POLLING;
    writer->thread->polls++;
}

static inline void rw_writer_set_call(const struct rw_writer *writer, const struct rw_operation *operation)
{
    writer->thread->operations[0] = *operation;
    writer->thread->operation_count = 1;
    writer->thread->until_any = false;
    writer->thread->unknown_requests = 0;
}

/* Takes the next place in the thread's ring of finished operations. */
static inline struct rw_operation *rw_writer_next_recent(const struct rw_writer *writer)
{
    return &writer->segment->recent[writer->slot][writer->thread->recent_count++ % RW_RECENT_OPERATIONS];
}

static inline void rw_writer_remember(const struct rw_writer *writer, const struct rw_operation *operation)
{
    *rw_writer_next_recent(writer) = *operation;
}

#endif
