#include "transport/endpoint.h"

#include "transport/clock.h"
#include "transport/completion.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct rw_endpoint *rw_endpoint_create(struct rw_core *core, int32_t peer)
{
    struct rw_endpoint *endpoint = calloc(1, sizeof *endpoint);
    if (!endpoint)
        return NULL;
    endpoint->core = core;
    endpoint->peer = peer;
    rw_list_clear(&endpoint->outbox);
    rw_list_clear(&endpoint->posted);
    endpoint->controls_end = &endpoint->controls;
    endpoint->arrivals_end = &endpoint->arrivals;
    endpoint->dial.deadline_us = rw_now_us() + (uint64_t)core->options.connect_timeout_ms * 1000;

    endpoint->next = core->first_endpoint;
    core->first_endpoint = endpoint;
    core->endpoints[peer] = endpoint;
    core->connecting_count++;
    return endpoint;
}

void rw_endpoint_free(struct rw_endpoint *endpoint)
{
    while (endpoint->arrivals) {
        struct rw_arrival *arrival = endpoint->arrivals;
        endpoint->arrivals = arrival->next;
        free(arrival);
    }
    free(endpoint);
}

const char *rw_endpoint_name(const struct rw_endpoint *endpoint, char name[static RW_HOST_BYTES + 24])
{
    snprintf(name, RW_HOST_BYTES + 24, "rank %d%s%s", endpoint->peer, endpoint->host[0] ? " on " : "",
             endpoint->host);
    return name;
}

void rw_core_note(struct rw_core *core, struct rw_connection_note note, const struct rw_ends *ends)
{
    note.layer = "core";
    note.local_address = ends ? ends->local : NULL;
    note.remote_address = ends ? ends->remote : NULL;
    rw_connection_record(core->trace.writer.segment, &note);
}

static void empty_lists(struct rw_endpoint *endpoint)
{
    struct rw_trace *trace = &endpoint->core->trace;
    for (const struct rw_transfer *send = endpoint->outbox.first; send; send = send->next)
        rw_queue_leave(trace->backlog);
    for (const struct rw_transfer *receive = endpoint->posted.first; receive; receive = receive->next)
        rw_queue_leave(trace->posted_receives);
    rw_list_clear(&endpoint->outbox);
    rw_list_clear(&endpoint->posted);

    while (endpoint->controls) {
        struct rw_control *control = endpoint->controls;
        endpoint->controls = control->next;
        free(control);
    }
    endpoint->controls_end = &endpoint->controls;
    endpoint->leaving = NULL;
    free(endpoint->incoming.arrival);
    endpoint->incoming.arrival = NULL;
    endpoint->incoming.receive = NULL;
}

static void fail_transfers(struct rw_endpoint *endpoint)
{
    const struct rw_core *core = endpoint->core;
    for (uint32_t queue = 0; queue < core->cq_count; queue++) {
        struct rw_cq *cq = core->cqs[queue];
        for (uint32_t slot = 0; slot < cq->used_transfers; slot++) {
            if (cq->transfers[slot].endpoint == endpoint)
                rw_transfer_complete(&cq->transfers[slot], endpoint->error.status);
        }
    }
}

static void release_offer(struct rw_endpoint *endpoint)
{
    struct rw_core *core = endpoint->core;
    if (endpoint->link) {
        core->connected_count--;
        endpoint->link->is_open = false;
        endpoint->link->transport->ops->hang_up(endpoint->link);
        return;
    }
    core->connecting_count--;
    if (endpoint->state != RW_ENDPOINT_WAITING)
        endpoint->dial.transport->ops->abandon(endpoint->dial.transport, endpoint);
}

/* Where attempts have failed, each has said why. Giving up is noted only if the peer never answered, or gave
 * no address. */
static void note_end(const struct rw_endpoint *endpoint, enum rw_status status, const char *cause)
{
    struct rw_connection_note note = {.event = "closed", RW_MEANS_CLOSED, endpoint->peer};
    if (status != RW_OK && endpoint->link)
        note = (struct rw_connection_note){
            .event = "lost", RW_MEANS_LOST, endpoint->peer, (int32_t)status, .detail = cause};
    else if (status != RW_OK)
        note = (struct rw_connection_note){
            .event = "gave-up", RW_MEANS_NOTHING, endpoint->peer, (int32_t)status, .detail = cause};
    if (status == RW_BAD_ADDRESS && endpoint->dial.attempt == 0)
        note.meaning = RW_MEANS_BAD_ADDRESS;
    if (status == RW_UNREACHABLE && endpoint->state == RW_ENDPOINT_DIALING)
        note.meaning = RW_MEANS_UNREACHABLE;
    rw_core_note(endpoint->core, note, endpoint->link ? &endpoint->link->ends : NULL);
}

enum rw_status rw_endpoint_fail(struct rw_endpoint *endpoint, enum rw_status status, const char *format, ...)
{
    struct rw_core *core = endpoint->core;
    if (endpoint->state == RW_ENDPOINT_ENDED)
        return status;
    char name[RW_HOST_BYTES + 24];
    char cause[sizeof endpoint->error.text];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    rw_fail(&endpoint->error, status, endpoint->peer, "%s %s", rw_endpoint_name(endpoint, name), cause);

    bool is_orderly = status == RW_PEER_CLOSED || (core->is_closing && status != RW_TIMED_OUT);
    note_end(endpoint, is_orderly ? RW_OK : status, cause);
    if (!is_orderly)
        rw_segment_note_gap(core->trace.writer.segment, RW_GAP_CALL_FAILED);

    release_offer(endpoint);
    endpoint->state = RW_ENDPOINT_ENDED;
    empty_lists(endpoint);
    fail_transfers(endpoint);
    return status;
}
