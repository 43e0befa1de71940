#include "telemetry/fabric.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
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

void rw_address_publish(struct rw_segment *segment, const char *address)
{
    uint32_t index;
    for (index = 0; index < RW_MAX_ADDRESSES; index++) {
        if (strncmp(segment->addresses[index], address, RW_ADDRESS_BYTES) == 0)
            return;
    }
    if (take_entry(&segment->header.address_count, RW_MAX_ADDRESSES, &index))
        rw_copy_text(segment->addresses[index], RW_ADDRESS_BYTES, address);
}

/* The address may lie unaligned in another library's message. */
bool rw_address_format(const struct sockaddr *address, char text[static RW_ADDRESS_BYTES])
{
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    sa_family_t family;
    char host[INET6_ADDRSTRLEN];
    text[0] = '\0';
    memcpy(&family, (const void *)address, sizeof family);
    if (family == AF_INET) {
        memcpy(&four, (const void *)address, sizeof four);
    } else if (family == AF_INET6) {
        memcpy(&six, (const void *)address, sizeof six);
        if (!IN6_IS_ADDR_V4MAPPED(&six.sin6_addr)) {
            inet_ntop(AF_INET6, &six.sin6_addr, host, sizeof host);
            return snprintf(text, RW_ADDRESS_BYTES, "[%s]:%u", host, ntohs(six.sin6_port)) > 0;
        }
        four.sin_port = six.sin6_port;
        memcpy(&four.sin_addr, &six.sin6_addr.s6_addr[12], sizeof four.sin_addr);
    } else {
        return false;
    }
    inet_ntop(AF_INET, &four.sin_addr, host, sizeof host);
    return snprintf(text, RW_ADDRESS_BYTES, "%s:%u", host, ntohs(four.sin_port)) > 0;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void write_outcome(struct rw_connection_event *event, const struct rw_connection_note *note)
{
    event->status = note->status;
    rw_copy_text(event->detail, sizeof event->detail, or_empty(note->detail));
    event->meaning = note->meaning;
}

uint64_t rw_connection_record(struct rw_segment *segment, const struct rw_connection_note *note)
{
    uint64_t number = __atomic_add_fetch(&segment->header.connection_count, 1, __ATOMIC_RELAXED);
    struct rw_connection_event *event = &segment->connections[number % RW_CONNECTION_EVENTS];
    __atomic_store_n(&event->number, 0, __ATOMIC_RELAXED);
    /* A reader that sees any of the new fields no longer sees the old number. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    event->tid = (int32_t)syscall(SYS_gettid);
    event->peer = note->peer;
    write_outcome(event, note);
    rw_copy_text(event->layer, sizeof event->layer, or_empty(note->layer));
    rw_copy_text(event->event, sizeof event->event, or_empty(note->event));
    rw_copy_text(event->local_address, sizeof event->local_address, or_empty(note->local_address));
    rw_copy_text(event->remote_address, sizeof event->remote_address, or_empty(note->remote_address));
    /* A reader that sees the new number also sees the fields. */
    __atomic_store_n(&event->number, number, __ATOMIC_RELEASE);
    observe(segment, RW_TABLE_CONNECTIONS);
    __atomic_add_fetch(&segment->header.connection_changes, 1, __ATOMIC_RELEASE);
    return number;
}

void rw_connection_amend(struct rw_segment *segment, uint64_t number, const struct rw_connection_note *note)
{
    struct rw_connection_event *event = &segment->connections[number % RW_CONNECTION_EVENTS];
    if (__atomic_load_n(&event->number, __ATOMIC_ACQUIRE) != number)
        return;
    if (note->local_address)
        rw_copy_text(event->local_address, sizeof event->local_address, note->local_address);
    write_outcome(event, note);
    /* A reader that caught the entry half written finds this changed, and looks again. */
    __atomic_add_fetch(&segment->header.connection_changes, 1, __ATOMIC_RELEASE);
}
