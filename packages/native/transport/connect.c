#include "transport/connect.h"

#include "transport/clock.h"
#include "transport/endpoint.h"
#include "transport/outbound.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    /* The pause doubles, so a peer that refuses is given up after about 1.3 s. */
    MAX_ATTEMPTS = 8,
    FIRST_PAUSE_US = 10000,
    /* For a request that cannot even leave, as when packets vanish. It doubles too. */
    FIRST_DIAL_TIMEOUT_US = 1000000,
    /* A port scan must not push the run's own events out of the ring. */
    MAX_NOTED_DROPS = 32,
};

static void wait_for_next_attempt(struct rw_endpoint *endpoint)
{
    uint32_t doublings = endpoint->dial.attempt < MAX_ATTEMPTS ? endpoint->dial.attempt : MAX_ATTEMPTS;
    endpoint->state = RW_ENDPOINT_WAITING;
    endpoint->dial.due_us = rw_now_us() + ((uint64_t)FIRST_PAUSE_US / 2 << doublings);
}

static void give_up(struct rw_endpoint *endpoint)
{
    uint32_t timeout_ms = endpoint->core->options.connect_timeout_ms;
    struct rw_error last = endpoint->error;
    if (endpoint->state == RW_ENDPOINT_ASKED)
        rw_endpoint_fail(endpoint, RW_UNREACHABLE, "did not answer a request to connect within %u ms",
                         timeout_ms);
    else if (last.status != RW_OK)
        rw_endpoint_fail(endpoint, last.status, "cannot be reached: %s (%u attempts)", last.text,
                         endpoint->dial.attempt);
    else if (endpoint->state == RW_ENDPOINT_DIALING)
        rw_endpoint_fail(endpoint, RW_UNREACHABLE, "cannot be reached: no answer within %u ms", timeout_ms);
    else
        rw_endpoint_fail(endpoint, RW_BAD_ADDRESS, "has given no address within %u ms", timeout_ms);
}

static void retry_or_give_up(struct rw_endpoint *endpoint)
{
    wait_for_next_attempt(endpoint);
    if (endpoint->dial.attempt >= MAX_ATTEMPTS)
        give_up(endpoint);
    else
        endpoint->core->trace.handshakes->retries++;
}

void rw_connect_failed(struct rw_endpoint *endpoint, const struct rw_ends *ends, int code, const char *cause)
{
    rw_core_note(endpoint->core,
                 (struct rw_connection_note){
                     .event = "connect-failed", RW_MEANS_UNREACHABLE, endpoint->peer, code, .detail = cause},
                 ends);
    rw_fail(&endpoint->error, RW_UNREACHABLE, endpoint->peer, "%s%s%s: %s",
            endpoint->dial.transport->ops->name, ends ? " to " : "", ends ? ends->remote : "", cause);
    retry_or_give_up(endpoint);
}

/* Returns NULL, or what is wrong with the address. */
static const char *choose_route(struct rw_endpoint *endpoint, const struct rw_address *address,
                                const struct rw_listen_address **listen_address)
{
    struct rw_core *core = endpoint->core;
    if (address->run != core->address.run || address->rank != endpoint->peer)
        return "is that of another rank or run";
    memcpy(endpoint->host, address->host, sizeof endpoint->host);
    bool is_inside = strcmp(address->host, core->address.host) == 0;
    const struct rw_listen_address *own = is_inside ? &core->address.inside : &core->address.between;
    *listen_address = is_inside ? &address->inside : &address->between;
    if (own->kind == RW_TRANSPORT_NONE || own->kind != (*listen_address)->kind)
        return "names no transport that leads there from this rank";
    endpoint->dial.transport =
        core->transports[core->transports[0]->listen_address.kind == own->kind ? 0 : 1];
    endpoint->dial.peer_secret = address->secret;
    return NULL;
}

/* The address is looked up anew each time: a bad one may have been read while it was being written. */
static void attempt(struct rw_endpoint *endpoint, uint64_t now_us)
{
    struct rw_core *core = endpoint->core;
    struct rw_packed_address packed = {0};
    if (!core->options.lookup(core->options.lookup_context, endpoint->peer, &packed)) {
        if (!endpoint->dial.has_awaited_address)
            rw_core_note(
                core, (struct rw_connection_note){.event = "address-awaited", .peer = endpoint->peer}, NULL);
        endpoint->dial.has_awaited_address = true;
        return;
    }
    endpoint->dial.attempt++;

    struct rw_address address;
    const struct rw_listen_address *listen_address = NULL;
    const char *fault = rw_address_unpack(&packed, &address);
    if (!fault)
        fault = choose_route(endpoint, &address, &listen_address);
    if (fault) {
        rw_fail(&endpoint->error, RW_BAD_ADDRESS, endpoint->peer, "its address %s", fault);
        rw_core_note(core,
                     (struct rw_connection_note){.event = "address-invalid",
                                                 RW_MEANS_BAD_ADDRESS,
                                                 endpoint->peer,
                                                 EINVAL,
                                                 .detail = endpoint->error.text},
                     NULL);
        if (core->options.fault == RW_FAULT_ADDRESS_RACE)
            give_up(endpoint);
        else
            retry_or_give_up(endpoint);
        return;
    }
    endpoint->state = RW_ENDPOINT_DIALING;
    endpoint->dial.due_us = now_us + ((uint64_t)FIRST_DIAL_TIMEOUT_US / 2 << endpoint->dial.attempt);
    endpoint->dial.transport->ops->dial(endpoint->dial.transport, endpoint, listen_address);
}

struct rw_endpoint *rw_connect_start(struct rw_core *core, int32_t peer)
{
    struct rw_endpoint *endpoint = rw_endpoint_create(core, peer);
    if (endpoint)
        attempt(endpoint, rw_now_us());
    return endpoint;
}

/* An attempt whose request has left is never timed out alone: the peer may have accepted it already. */
void rw_connect_check_deadlines(struct rw_core *core, uint64_t now_us)
{
    for (struct rw_endpoint *endpoint = core->first_endpoint; endpoint && core->connecting_count > 0;
         endpoint = endpoint->next) {
        bool is_due = now_us >= endpoint->dial.due_us;
        if (endpoint->state >= RW_ENDPOINT_CONNECTED)
            continue;
        if (now_us >= endpoint->dial.deadline_us) {
            give_up(endpoint);
        } else if (is_due && endpoint->state == RW_ENDPOINT_WAITING) {
            attempt(endpoint, now_us);
        } else if (is_due && endpoint->state == RW_ENDPOINT_DIALING) {
            endpoint->dial.transport->ops->abandon(endpoint->dial.transport, endpoint);
            rw_connect_failed(endpoint, NULL, ETIMEDOUT, "no answer");
        }
    }
}

static struct rw_hello hello_to(const struct rw_core *core, int32_t peer, uint64_t secret, uint32_t attempt)
{
    struct rw_hello hello = {
        .magic = RW_HELLO_MAGIC,
        .version = RW_WIRE_VERSION,
        .kind = RW_HELLO_REQUEST,
        .run = core->address.run,
        .source_secret = core->address.secret,
        .destination_secret = secret,
        .source = core->options.rank,
        .destination = peer,
        .attempt = attempt,
        .window = core->window,
    };
    memcpy(hello.host, core->address.host, sizeof core->address.host);
    return hello;
}

struct rw_hello rw_connect_request(const struct rw_endpoint *endpoint)
{
    return hello_to(endpoint->core, endpoint->peer, endpoint->dial.peer_secret, endpoint->dial.attempt);
}

struct rw_hello rw_connect_reply(const struct rw_core *core, const struct rw_hello *request,
                                 enum rw_decision decision)
{
    struct rw_hello reply = hello_to(core, request->source, request->source_secret, request->attempt);
    reply.kind = decision == RW_DECISION_ACCEPT ? RW_HELLO_ACCEPT : RW_HELLO_CROSSED;
    return reply;
}

void rw_connect_asked(struct rw_endpoint *endpoint, const struct rw_ends *ends)
{
    endpoint->state = RW_ENDPOINT_ASKED;
    rw_core_note(endpoint->core,
                 (struct rw_connection_note){.event = "requested", RW_MEANS_RESOLVED, .peer = endpoint->peer},
                 ends);
}

static enum rw_decision drop(struct rw_core *core, const char *why, int32_t peer, const struct rw_ends *ends)
{
    if (++core->trace.handshakes->errors <= MAX_NOTED_DROPS)
        rw_core_note(
            core, (struct rw_connection_note){.event = why, RW_MEANS_DROPPED, peer, .status = EPROTO}, ends);
    return RW_DECISION_DROP;
}

void rw_connect_refuse_stranger(struct rw_core *core, const struct rw_ends *ends)
{
    core->trace.handshakes->posted++;
    core->trace.handshakes->completed++;
    drop(core, "stranger", RW_NONE, ends);
}

static enum rw_decision check_request(struct rw_core *core, const struct rw_hello *hello,
                                      const struct rw_ends *ends)
{
    struct rw_endpoint *endpoint = core->endpoints[hello->source];
    if (!endpoint && !core->is_closing)
        endpoint = rw_endpoint_create(core, hello->source);
    if (!endpoint || endpoint->state == RW_ENDPOINT_ENDED)
        return RW_DECISION_DROP;
    if (hello->attempt <= endpoint->dial.peer_attempt)
        return drop(core, hello->attempt == endpoint->dial.peer_attempt ? "duplicate" : "stale",
                    hello->source, ends);
    endpoint->dial.peer_attempt = hello->attempt;

    bool is_connected = endpoint->state == RW_ENDPOINT_CONNECTED;
    if (is_connected && !endpoint->dial.was_dialer)
        return drop(core, "duplicate", hello->source, ends);
    if (is_connected || (endpoint->state == RW_ENDPOINT_ASKED && core->options.rank < hello->source)) {
        rw_core_note(core, (struct rw_connection_note){.event = "crossed", .peer = hello->source}, ends);
        return RW_DECISION_CROSSED;
    }
    if (endpoint->state != RW_ENDPOINT_WAITING)
        endpoint->dial.transport->ops->abandon(endpoint->dial.transport, endpoint);
    /* In case the transport cannot make the link after all. */
    wait_for_next_attempt(endpoint);
    return RW_DECISION_ACCEPT;
}

static enum rw_decision check_reply(struct rw_core *core, const struct rw_hello *hello,
                                    const struct rw_ends *ends)
{
    struct rw_endpoint *endpoint = core->endpoints[hello->source];
    bool is_awaited = endpoint && endpoint->state == RW_ENDPOINT_ASKED &&
                      hello->attempt == endpoint->dial.attempt &&
                      hello->source_secret == endpoint->dial.peer_secret;
    if (hello->kind == RW_HELLO_ACCEPT)
        return is_awaited ? RW_DECISION_ACCEPT : drop(core, "stale", hello->source, ends);
    /* The peer's own request may have settled the matter first. */
    if (!is_awaited)
        return RW_DECISION_DROP;
    wait_for_next_attempt(endpoint);
    return RW_DECISION_CROSSED;
}

/* RW_FAULT_DUPLICATE_HANDSHAKE, in place of dropping a request that is for another rank. */
static enum rw_decision answer_misdelivered(struct rw_core *core, const struct rw_hello *hello,
                                            const struct rw_ends *ends)
{
    char detail[64];
    snprintf(detail, sizeof detail, "answered a request that was for rank %d", hello->destination);
    rw_core_note(core,
                 (struct rw_connection_note){
                     .event = "misdelivered", RW_MEANS_CONFLICT, hello->source, EPROTO, .detail = detail},
                 ends);
    return RW_DECISION_CROSSED;
}

enum rw_decision rw_connect_check_hello(struct rw_transport *transport, const struct rw_hello *hello,
                                        const struct rw_ends *ends)
{
    struct rw_core *core = transport->core;
    core->trace.handshakes->posted++;
    core->trace.handshakes->completed++;
    if (!rw_hello_is_valid(hello) || hello->run != core->address.run || hello->source >= core->options.size)
        return drop(core, "stranger", RW_NONE, ends);
    if (hello->destination != core->options.rank && core->options.fault == RW_FAULT_DUPLICATE_HANDSHAKE)
        return answer_misdelivered(core, hello, ends);
    if (hello->destination != core->options.rank || hello->source == core->options.rank)
        return drop(core, "misdelivered", hello->source, ends);
    if (hello->destination_secret != core->address.secret)
        return drop(core, "stranger", RW_NONE, ends);
    return hello->kind == RW_HELLO_REQUEST ? check_request(core, hello, ends)
                                           : check_reply(core, hello, ends);
}

static void register_callback(struct rw_transport *transport)
{
    struct rw_core *core = transport->core;
    if (transport->is_polled)
        return;
    transport->callback->serves = RW_SERVES_PEERS;
    if (core->options.fault == RW_FAULT_UNREGISTERED_PROGRESS)
        return;
    core->polled[core->polled_count++] = transport;
    transport->is_polled = true;
    transport->callback->registered = true;
}

static void choose_thresholds(struct rw_endpoint *endpoint, const struct rw_transport_ops *ops,
                              uint32_t window)
{
    const struct rw_core_options *options = &endpoint->core->options;
    uint32_t above = options->rendezvous_above ? options->rendezvous_above : ops->rendezvous_above;
    uint32_t eager = options->eager_limit ? options->eager_limit : ops->eager_limit;
    if (!options->rendezvous_above && above < eager)
        above = eager;
    /* A message that costs over half of the peer's window could wait for credit for ever. */
    if (rw_credit_cost(above) > window / 2)
        above = (window / 2 - 1) * RW_CREDIT_BYTES;
    endpoint->rendezvous_above = above;
    endpoint->eager_limit = eager < above ? eager : above;
}

void rw_connect_establish(struct rw_link *link, const struct rw_hello *hello)
{
    struct rw_core *core = link->transport->core;
    struct rw_endpoint *endpoint = core->endpoints[hello->source];
    register_callback(link->transport);
    link->endpoint = endpoint;
    link->is_open = true;
    endpoint->link = link;
    rw_copy_text(endpoint->host, sizeof endpoint->host, hello->host);
    endpoint->state = RW_ENDPOINT_CONNECTED;
    endpoint->error.status = RW_OK;
    endpoint->dial.was_dialer = hello->kind == RW_HELLO_ACCEPT;
    endpoint->credit =
        (struct rw_credit){.available = hello->window, .peer_window = hello->window, .granted = core->window};
    choose_thresholds(endpoint, link->transport->ops, hello->window);
    core->connecting_count--;
    core->connected_count++;
    bool was_dialer = endpoint->dial.was_dialer;
    rw_core_note(core,
                 (struct rw_connection_note){.event = was_dialer ? "connected" : "accepted",
                                             was_dialer ? RW_MEANS_CONNECTED : RW_MEANS_ACCEPTED,
                                             .peer = endpoint->peer},
                 &link->ends);
    rw_trace_moved(&core->trace);
    rw_outbound_flush(endpoint);
}
