/* Sends, receives and probes. A send is counted before the library sees it, and a receive after it completes.
 */
#ifndef RW_PROBE_MPI_POINT_TO_POINT_H
#define RW_PROBE_MPI_POINT_TO_POINT_H

#include "probe/mpi/handles.h"
#include "probe/mpi/probes.h"
#include "probe/mpi/requests.h"

/* Counts the wildcard receive that is the thread's current call, where no other thread can have freed `comm`.
 */
void rw_mpi_count_own_receipt(struct rw_mpi_thread *self, rw_word comm, const void *status);

/* Records the return of a probe that has found a message and left it there, or has failed. */
int rw_mpi_finish_peek(struct rw_thread *thread, int result);

/* The members of the communicator of a wildcard receive, for rw_mpi_count_receipt. */
struct rw_mpi_members *rw_mpi_keep_senders(rw_word comm);

RW_SPECIALISED struct rw_mpi_route *rw_mpi_route_of(const struct rw_mpi_invocation *invocation,
                                                    enum rw_mpi_half half)
{
    struct rw_mpi_message message = rw_mpi_message_of(invocation, half);
    if (invocation->is_frequent)
        return invocation->found[half].route;
    return rw_mpi_route_find(invocation->self, rw_mpi_handle_in(invocation, invocation->call->comm),
                             rw_mpi_int(invocation, message.peer), rw_mpi_int(invocation, message.tag));
}

/* NULL where the message must be counted by a search, because its channel found no room. */
RW_SPECIALISED struct rw_channel *rw_mpi_channel_of(const struct rw_mpi_invocation *invocation,
                                                    const struct rw_mpi_route *route)
{
    if (!invocation->is_frequent && route == &invocation->self->uncached)
        return NULL;
    if (!route->channel)
        __builtin_unreachable();
    return route->channel;
}

RW_SPECIALISED void rw_mpi_describe(struct rw_operation *operation,
                                    const struct rw_mpi_invocation *invocation,
                                    const struct rw_mpi_route *route, int64_t bytes,
                                    enum rw_operation_kind kind)
{
    _Static_assert(offsetof(struct rw_operation, bytes) == sizeof route->address,
                   "an address starts an operation");
    memcpy(operation, &route->address, sizeof route->address);
    if (kind != RW_OP_PROBE)
        operation->bytes = bytes;
    operation->site = invocation->site;
    operation->call = invocation->call->id;
    operation->kind = (uint8_t)kind;
    operation->needs = RW_NEEDS_NOBODY;
}

/* What the handler keeps of a call's receive while the library has it. */
struct rw_mpi_receive {
    struct rw_channel *channel;
    bool is_exact;
};

/* Opens a write, and shows whichever halves the call has: the receive first. */
RW_SPECIALISED struct rw_mpi_receive rw_mpi_show_transfer(const struct rw_mpi_invocation *invocation,
                                                          enum rw_thread_state state)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_thread *thread = invocation->thread;
    struct rw_mpi_receive receive = {NULL, true};
    int64_t sent_bytes = rw_mpi_bytes(invocation, RW_SEND);
    int64_t received_bytes = rw_mpi_bytes(invocation, RW_RECEIVE);
    rw_thread_begin(thread);
    if (call->send.peer) {
        struct rw_operation *send = &thread->operations[call->receive.peer != 0];
        const struct rw_mpi_route *route = rw_mpi_route_of(invocation, RW_SEND);
        struct rw_channel *channel = rw_mpi_channel_of(invocation, route);
        rw_mpi_describe(send, invocation, route, sent_bytes, call->kind);
        *route->send_site = invocation->site;
        send->sequence = rw_mpi_has(invocation, RW_CALL_PERSISTS) ? 0
                         : channel ? rw_channel_add_send(channel, thread, sent_bytes)
                                   : rw_mpi_count_send(invocation->self, send);
    }
    if (call->receive.peer) {
        const struct rw_mpi_route *route = rw_mpi_route_of(invocation, RW_RECEIVE);
        rw_mpi_describe(&thread->operations[0], invocation, route, received_bytes, RW_OP_RECEIVE);
        receive.channel = rw_mpi_channel_of(invocation, route);
        receive.is_exact = rw_mpi_is_exact(route->address.peer, route->address.tag);
    }
    thread->shape = (struct rw_call_shape){.state = (uint8_t)state,
                                           .operation_count = call->send.peer && call->receive.peer ? 2 : 1};
    return receive;
}

/* Makes a call whose receive is a wildcard or has no peer, and counts it. */
RW_SPECIALISED int rw_mpi_run_wildcard(struct rw_mpi_invocation *invocation)
{
    struct rw_operation *receive = &invocation->thread->operations[0];
    rw_word comm = rw_mpi_handle_in(invocation, invocation->call->comm);
    const void *status = rw_mpi_ensure_status(invocation);
    if (invocation->is_frequent && !rw_mpi_has_threads) {
        int result = rw_mpi_run(invocation);
        if (result == 0 && receive->peer != RW_NONE)
            rw_mpi_count_own_receipt(invocation->self, comm, status);
        return result;
    }
    struct rw_mpi_members *senders = receive->peer != RW_NONE ? rw_mpi_keep_senders(comm) : NULL;
    int result = rw_mpi_run(invocation);
    if (result == 0)
        rw_mpi_count_receipt(invocation->self, receive, senders, status);
    rw_mpi_members_release(senders);
    return result;
}

RW_SPECIALISED int rw_mpi_finish_transfer(const struct rw_mpi_invocation *invocation, int result)
{
    if (result == 0 && invocation->call->send.peer && invocation->call->receive.peer)
        rw_mpi_remember(invocation, 1);
    if (result == 0)
        rw_mpi_remember(invocation, 0);
    return rw_mpi_finish(invocation, result);
}

RW_SPECIALISED int rw_mpi_transfer_inline(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_receive receive = rw_mpi_show_transfer(invocation, RW_THREAD_BLOCKED);
    if (!invocation->is_frequent && !receive.is_exact)
        return rw_mpi_finish_transfer(invocation, rw_mpi_run_wildcard(invocation));
    int result = rw_mpi_try(invocation);
    if (RW_UNLIKELY(result != 0))
        return rw_mpi_finish_failed(invocation->thread, result);
    if (invocation->call->receive.peer && receive.channel)
        rw_channel_add_receive(receive.channel, invocation->thread);
    else if (invocation->call->receive.peer)
        rw_mpi_count_receive(invocation->self, &invocation->thread->operations[0]);
    return rw_mpi_finish_transfer(invocation, 0);
}

/* The same for a call that is known to have such a receive. */
RW_SPECIALISED int rw_mpi_transfer_wildcard(struct rw_mpi_invocation *invocation)
{
    rw_mpi_show_transfer(invocation, RW_THREAD_BLOCKED);
    return rw_mpi_finish_transfer(invocation, rw_mpi_run_wildcard(invocation));
}

/* For a call with one half, whose receive, if that is the half, is exact and has a channel. */
RW_SPECIALISED int rw_mpi_run_plain_post(const struct rw_mpi_invocation *invocation,
                                         struct rw_channel *channel)
{
    int result = rw_mpi_try(invocation);
    if (RW_UNLIKELY(result != 0))
        return rw_mpi_finish_failed(invocation->thread, result);
    return rw_mpi_finish_plain_post(invocation, channel);
}

RW_SPECIALISED int rw_mpi_post_plain(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_run_plain_post(invocation, rw_mpi_show_transfer(invocation, RW_THREAD_LOCAL).channel);
}

/* A request with both halves is followed by its receive, which is the half that a proof can rest on. */
RW_SPECIALISED int rw_mpi_post_inline(struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_call *call = invocation->call;
    const struct rw_operation *operations = invocation->thread->operations;
    struct rw_mpi_receive receive = rw_mpi_show_transfer(invocation, RW_THREAD_LOCAL);
    bool persists = rw_mpi_has(invocation, RW_CALL_PERSISTS);
    bool has_both = call->send.peer && call->receive.peer;
    bool is_wildcard = call->receive.peer && rw_mpi_is_wildcard(operations[0].peer, operations[0].tag);
    if (!persists && !has_both && !is_wildcard && (!call->receive.peer || receive.channel))
        return rw_mpi_run_plain_post(invocation, receive.channel);

    int result = rw_mpi_try(invocation);
    if (RW_UNLIKELY(result != 0))
        return rw_mpi_finish_failed(invocation->thread, result);
    /* MPICH leaves the status of a request with both halves unset. */
    struct rw_mpi_members *senders =
        is_wildcard && !has_both ? rw_mpi_keep_senders(rw_mpi_handle_in(invocation, call->comm)) : NULL;
    rw_mpi_request_add(invocation->self, rw_mpi_handle_behind(invocation, call->request),
                       &operations[has_both && operations[0].peer == RW_NONE],
                       (struct rw_mpi_request){senders, persists, receive.channel});
    return rw_mpi_finish(invocation, 0);
}

/* `is_repeat`: the thread's last probe was the same call on the same route. */
RW_SPECIALISED int rw_mpi_run_probe(struct rw_mpi_invocation *invocation, bool is_repeat)
{
    struct rw_thread *thread = invocation->thread;
    struct rw_operation *probe = &thread->operations[0];
    bool polls = rw_mpi_has(invocation, RW_CALL_POLLS);
    bool takes_message = !rw_mpi_has(invocation, RW_CALL_PEEKS);
    /* A poll may evict a channel outside a write, but nothing is proven of a rank that polls. */
    if (!polls)
        rw_thread_begin(thread);
    struct rw_mpi_route *route = rw_mpi_route_of(invocation, RW_RECEIVE);
    if (polls && !is_repeat)
        rw_mpi_turn_to_probe(invocation, route);
    if (polls)
        thread->probe_site = invocation->site;
    rw_mpi_describe(probe, invocation, route, RW_NONE, RW_OP_PROBE);
    thread->shape =
        (struct rw_call_shape){.state = polls ? RW_THREAD_POLLING : RW_THREAD_BLOCKED, .operation_count = 1};
    const void *status = takes_message ? rw_mpi_ensure_status(invocation) : NULL;
    struct rw_mpi_members *senders =
        takes_message && rw_mpi_is_wildcard(probe->peer, probe->tag)
            ? rw_mpi_keep_senders(rw_mpi_handle_in(invocation, invocation->call->comm))
            : NULL;
    if (!polls)
        rw_thread_end(thread);

    int result = rw_mpi_forward_inline(invocation);
    /* Error codes are positive. Where the compiler knows the result to be 0, it spends an instruction on
     * that. */
    if (polls && RW_LIKELY(result <= 0 && !rw_mpi_int_at(invocation, invocation->call->found))) {
        thread->empty_probes++;
        rw_thread_leave_poll(thread);
    } else if (!takes_message) {
        return rw_mpi_finish_peek(thread, result);
    } else {
        if (rw_mpi_note_return(invocation, result) == 0) {
            rw_mpi_count_receipt(invocation->self, probe, senders, status);
            rw_mpi_remember(invocation, 0);
        }
        rw_mpi_finish(invocation, result);
    }
    if (senders)
        rw_mpi_members_release(senders);
    return result;
}

RW_SPECIALISED int rw_mpi_probe_inline(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_run_probe(invocation, false);
}

RW_SPECIALISED int rw_mpi_probe_again(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_run_probe(invocation, true);
}

#endif
