#include "telemetry/fabric.h"

#include <sys/syscall.h>
#include <unistd.h>

static void observe(struct rw_segment *segment, enum rw_table table)
{
    __atomic_fetch_or(&segment->header.observed, 1U << table, __ATOMIC_RELAXED);
}

static bool take_entry(uint32_t *count, uint32_t capacity, uint32_t *index)
{
    *index = __atomic_load_n(count, __ATOMIC_RELAXED);
    while (*index < capacity) {
        if (__atomic_compare_exchange_n(count, index, *index + 1, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    }
    return false;
}

struct rw_queue *rw_queue_add(struct rw_segment *segment, const char *name)
{
    uint32_t index;
    if (!take_entry(&segment->header.queue_count, RW_MAX_QUEUES, &index))
        return NULL;
    struct rw_queue *queue = &segment->queues[index];
    queue->depth = RW_NONE;
    rw_copy_text(queue->name, sizeof queue->name, name);
    observe(segment, RW_TABLE_QUEUES);
    return queue;
}

struct rw_callback *rw_callback_add(struct rw_segment *segment, const char *name, const char *transport)
{
    uint32_t index;
    if (!take_entry(&segment->header.callback_count, RW_MAX_CALLBACKS, &index))
        return NULL;
    struct rw_callback *callback = &segment->callbacks[index];
    rw_copy_text(callback->name, sizeof callback->name, name);
    rw_copy_text(callback->transport, sizeof callback->transport, transport);
    observe(segment, RW_TABLE_CALLBACKS);
    return callback;
}

void rw_connection_record(struct rw_segment *segment, const struct rw_connection_note *note)
{
    uint64_t number = __atomic_add_fetch(&segment->header.connection_count, 1, __ATOMIC_RELAXED);
    struct rw_connection_event *event = &segment->connections[number % RW_CONNECTION_EVENTS];
    __atomic_store_n(&event->number, 0, __ATOMIC_RELAXED);
    /* A reader that sees any of the new fields no longer sees the old number. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    event->tid = (int32_t)syscall(SYS_gettid);
    event->peer = note->peer;
    event->status = note->status;
    rw_copy_text(event->event, sizeof event->event, note->event);
    rw_copy_text(event->local_address, sizeof event->local_address, note->local_address);
    rw_copy_text(event->remote_address, sizeof event->remote_address, note->remote_address);
    /* A reader that sees the new number also sees the fields. */
    __atomic_store_n(&event->number, number, __ATOMIC_RELEASE);
    observe(segment, RW_TABLE_CONNECTIONS);
}
