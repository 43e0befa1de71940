/* Opening and closing a core, and what concerns all of its peers. */
#include "telemetry/fabric.h"
#include "telemetry/hash.h"
#include "transport/clock.h"
#include "transport/completion.h"
#include "transport/connect.h"
#include "transport/endpoint.h"
#include "transport/faults.h"
#include "transport/progress.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum {
    DEFAULT_CONNECT_TIMEOUT_MS = 30000
};

static const struct rw_transport_ops *const TRANSPORTS[] = {
    [RW_TRANSPORT_SHM] = &rw_shm_transport,
    [RW_TRANSPORT_TCP] = &rw_tcp_transport,
    [RW_TRANSPORT_OFI] = &rw_ofi_transport,
};

static enum rw_status check_options(const struct rw_core_options *options, struct rw_error *error)
{
    uint32_t eager = options->eager_limit;
    uint32_t above = options->rendezvous_above;
    if (options->size < 1 || options->size > RW_MAX_RANKS || options->rank < 0 ||
        options->rank >= options->size)
        return rw_fail(error, RW_INVALID, -1, "there is no rank %d of %d", options->rank, options->size);
    if (!options->run || !options->host || !options->lookup || strlen(options->host) >= RW_HOST_BYTES)
        return rw_fail(error, RW_INVALID, -1,
                       "a core needs a run, a lookup and a host name of under %d bytes", RW_HOST_BYTES);
    if (options->inside == RW_TRANSPORT_NONE || options->inside > RW_TRANSPORT_OFI ||
        options->between == RW_TRANSPORT_SHM || options->between > RW_TRANSPORT_OFI)
        return rw_fail(error, RW_INVALID, -1,
                       "choose shm, tcp or ofi inside a host, and tcp or ofi between hosts");
    if (eager && (eager < RW_MIN_EAGER_LIMIT || eager > RW_MAX_EAGER_LIMIT))
        return rw_fail(error, RW_INVALID, -1, "the eager limit is from %d to %d bytes, not %u",
                       RW_MIN_EAGER_LIMIT, RW_MAX_EAGER_LIMIT, eager);
    if (above && (above < RW_MIN_EAGER_LIMIT || above < eager || above > RW_MAX_RENDEZVOUS_ABOVE))
        return rw_fail(error, RW_INVALID, -1,
                       "the rendezvous threshold is from the eager limit to %d bytes, not %u",
                       RW_MAX_RENDEZVOUS_ABOVE, above);
    return RW_OK;
}

static bool open_transport(struct rw_core *core, enum rw_transport_kind kind,
                           struct rw_listen_address *listen_address, struct rw_error *error)
{
    if (core->transport_count == 0 || core->transports[0]->listen_address.kind != kind) {
        const struct rw_transport_ops *ops = TRANSPORTS[kind];
        struct rw_transport *transport = ops->open(core, error);
        if (!transport)
            return false;
        char name[RW_NAME_BYTES];
        snprintf(name, sizeof name, "%s progress", ops->name);
        transport->listen_address.kind = (uint16_t)kind;
        transport->callback = rw_callback_add(core->trace.writer.segment, name, ops->name);
        core->transports[core->transport_count++] = transport;
        rw_fault_inject_into_transport(transport);

        uint32_t above =
            core->options.rendezvous_above ? core->options.rendezvous_above : ops->rendezvous_above;
        if (core->window < 2 * rw_credit_cost(above))
            core->window = 2 * rw_credit_cost(above);
    }
    *listen_address = core->transports[core->transport_count - 1]->listen_address;
    return true;
}

static void free_core(struct rw_core *core)
{
    for (int index = 0; index < core->transport_count; index++)
        core->transports[index]->ops->close(core->transports[index]);
    while (core->first_endpoint) {
        struct rw_endpoint *endpoint = core->first_endpoint;
        core->first_endpoint = endpoint->next;
        rw_endpoint_free(endpoint);
    }
    for (uint32_t index = 0; index < core->cq_count; index++)
        rw_cq_free(core->cqs[index]);
    rw_trace_close(&core->trace);
    pthread_mutex_destroy(&core->lock);
    free(core->endpoints);
    free(core);
}

static bool start(struct rw_core *core, struct rw_error *error)
{
    const struct rw_core_options *options = &core->options;
    struct rw_address *address = &core->address;
    core->endpoints = calloc((size_t)options->size, sizeof(struct rw_endpoint *));
    if (!core->endpoints || !rw_trace_open(&core->trace, options) ||
        getrandom(&address->secret, sizeof address->secret, 0) != sizeof address->secret) {
        rw_fail(error, RW_NO_MEMORY, -1, "cannot start the core: %s", strerror(errno));
        return false;
    }
    address->run = rw_hash_bytes(0, options->run, strlen(options->run));
    address->rank = options->rank;
    rw_copy_text(address->host, sizeof address->host, options->host);
    return open_transport(core, options->inside, &address->inside, error) &&
           (options->between == RW_TRANSPORT_NONE ||
            open_transport(core, options->between, &address->between, error));
}

struct rw_core *rw_core_open(const struct rw_core_options *options, struct rw_error *error)
{
    if (check_options(options, error) != RW_OK)
        return NULL;
    struct rw_core *core = calloc(1, sizeof *core);
    if (!core) {
        rw_fail(error, RW_NO_MEMORY, -1, "no memory for the core");
        return NULL;
    }
    core->options = *options;
    if (options->connect_timeout_ms == 0)
        core->options.connect_timeout_ms = DEFAULT_CONNECT_TIMEOUT_MS;
    core->window = RW_MIN_WINDOW;
    pthread_mutex_init(&core->lock, NULL);
    if (start(core, error))
        return core;
    free_core(core);
    return NULL;
}

void rw_core_address(const struct rw_core *core, struct rw_packed_address *address)
{
    rw_address_pack(&core->address, address);
}

int rw_core_routes(struct rw_core *core, struct rw_route routes[2])
{
    rw_core_lock(core);
    for (int index = 0; index < core->transport_count; index++) {
        const struct rw_transport *transport = core->transports[index];
        routes[index] = (struct rw_route){transport->ops->name, transport->device, transport->provider, 0, 0};
        for (const struct rw_endpoint *endpoint = core->first_endpoint; endpoint; endpoint = endpoint->next) {
            bool is_here = endpoint->link && endpoint->link->transport == transport &&
                           core->endpoints[endpoint->peer] == endpoint;
            routes[index].peers += is_here;
            routes[index].single_copy_peers += is_here && endpoint->link->can_read;
        }
    }
    rw_core_unlock(core);
    return core->transport_count;
}

enum rw_status rw_core_connect_all(struct rw_core *core, struct rw_error *error)
{
    rw_core_lock(core);
    error->status = RW_OK;
    rw_trace_block(&core->trace, RW_CALL_CONNECT);
    for (int32_t peer = 0; peer < core->options.size; peer++) {
        if (peer != core->options.rank && !core->endpoints[peer] && !rw_connect_start(core, peer))
            rw_fail(error, RW_NO_MEMORY, peer, "no memory to connect to rank %d", peer);
    }
    /* Each endpoint has a deadline of its own. */
    struct rw_waiter waiter = {.timeout_ms = UINT32_MAX};
    while (core->connecting_count > 0)
        rw_waiter_turn(core, &waiter);
    for (int32_t peer = 0; peer < core->options.size && error->status == RW_OK; peer++) {
        if (core->endpoints[peer] && !core->endpoints[peer]->link)
            *error = core->endpoints[peer]->error;
    }
    rw_trace_unblock(&core->trace);
    rw_core_unlock(core);
    return error->status;
}

static struct rw_endpoint *find_endpoint(const struct rw_core *core, int32_t peer)
{
    return peer >= 0 && peer < core->options.size ? core->endpoints[peer] : NULL;
}

void rw_core_drop(struct rw_core *core, int32_t peer)
{
    rw_core_lock(core);
    struct rw_endpoint *endpoint = find_endpoint(core, peer);
    if (endpoint)
        rw_endpoint_fail(endpoint, RW_PEER_LOST, "was given up");
    rw_core_unlock(core);
}

/* The old endpoint stays in the list until the core closes, since its link still points to it. */
bool rw_core_forget(struct rw_core *core, int32_t peer)
{
    rw_core_lock(core);
    const struct rw_endpoint *endpoint = find_endpoint(core, peer);
    bool can_forget = endpoint && endpoint->state == RW_ENDPOINT_ENDED && endpoint->link &&
                      endpoint->link->transport->listen_address.kind != RW_TRANSPORT_OFI;
    if (can_forget)
        core->endpoints[peer] = NULL;
    rw_core_unlock(core);
    return can_forget;
}

uint64_t rw_core_ping(struct rw_core *core, int32_t peer)
{
    rw_core_lock(core);
    struct rw_endpoint *endpoint = find_endpoint(core, peer);
    uint64_t unanswered_ms = 0;
    if (endpoint && endpoint->state == RW_ENDPOINT_CONNECTED) {
        if (endpoint->pinged_us != 0) {
            unanswered_ms = (rw_now_us() - endpoint->pinged_us) / 1000;
        } else {
            endpoint->pinged_us = rw_now_us();
            rw_outbound_control(endpoint, (struct rw_frame){.type = RW_FRAME_PING}, NULL);
        }
    }
    rw_core_unlock(core);
    return unanswered_ms;
}

static void disconnect_all(struct rw_core *core, uint32_t timeout_ms, struct rw_error *error)
{
    for (struct rw_endpoint *endpoint = core->first_endpoint; endpoint; endpoint = endpoint->next) {
        if (endpoint->state == RW_ENDPOINT_CONNECTED)
            rw_outbound_control(endpoint, (struct rw_frame){.type = RW_FRAME_BYE}, NULL);
        else
            rw_endpoint_fail(endpoint, RW_PEER_CLOSED, "was not connected when this rank closed");
    }
    bool misses_disconnects = core->options.fault == RW_FAULT_STUCK_TEARDOWN;
    struct rw_waiter waiter = {.timeout_ms =
                                   misses_disconnects ? core->options.connect_timeout_ms : timeout_ms};
    while ((core->connected_count > 0 || misses_disconnects) && rw_waiter_turn(core, &waiter))
        continue;
    for (struct rw_endpoint *endpoint = core->first_endpoint; endpoint; endpoint = endpoint->next) {
        if (endpoint->state == RW_ENDPOINT_ENDED)
            continue;
        rw_endpoint_fail(endpoint, RW_TIMED_OUT, "did not disconnect within %u ms", timeout_ms);
        *error = endpoint->error;
    }
}

enum rw_status rw_core_close(struct rw_core *core, uint32_t timeout_ms, struct rw_error *error)
{
    struct rw_header *header = &core->trace.writer.segment->header;
    rw_core_lock(core);
    error->status = RW_OK;
    core->is_closing = true;
    header->phase = RW_PHASE_FINALIZING;
    rw_trace_block(&core->trace, RW_CALL_CLOSE);
    disconnect_all(core, timeout_ms, error);
    header->phase = RW_PHASE_FINALIZED;
    rw_trace_unblock(&core->trace);
    rw_core_unlock(core);
    free_core(core);
    return error->status;
}
