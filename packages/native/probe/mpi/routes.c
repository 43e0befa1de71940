#include "probe/mpi/routes.h"

/* For each channel, where its thread last put a route to it. */
static uint16_t route_of[RW_MAX_CHANNELS];

/* Every search goes through here, since one that evicts a channel must also take away the route to it. */
static struct rw_channel *find_channel(struct rw_mpi_thread *self, const struct rw_operation *operation)
{
    struct rw_channel *channel = rw_channel_find(&self->writer, operation);
    if (!channel)
        return NULL;
    struct rw_mpi_route *route = &self->routes[route_of[channel - self->writer.segment->channels]];
    if (route->channel == channel &&
        (route->address.comm != operation->comm || route->address.peer != operation->peer ||
         route->address.tag != operation->tag))
        __atomic_store_n(&route->handle, 0, __ATOMIC_RELAXED);
    return channel;
}

static struct rw_operation resolve(struct rw_mpi_comm *comm, int rank, int tag)
{
    bool is_any_tag = tag == rw_mpi_abi.any_tag;
    struct rw_operation address = {.comm = comm->id, .peer = RW_NONE, .tag = is_any_tag ? RW_ANY : tag};
    if (tag >= 0 || is_any_tag)
        address.peer =
            rank == rw_mpi_abi.any_source ? RW_ANY : rw_mpi_members_peer(comm->members, comm->handle, rank);
    return address;
}

struct rw_mpi_route *rw_mpi_route_find(struct rw_mpi_thread *self, rw_word handle, int rank, int tag)
{
    struct rw_mpi_route *route = rw_mpi_route_home(self, handle, rank, tag);
    if (handle && rw_mpi_route_matches(route, handle, rank, tag))
        return route;

    struct rw_mpi_comm *comm = rw_mpi_comm_find(handle);
    struct rw_operation address = comm ? resolve(comm, rank, tag) : (struct rw_operation){.peer = RW_NONE};
    bool is_exact = rw_mpi_is_exact(address.peer, address.tag);
    struct rw_channel *channel = is_exact ? find_channel(self, &address) : NULL;
    if (!comm)
        rw_mpi_forbid_proofs(RW_CAUSE_UNKNOWN_COMMUNICATOR);
    else if (!__atomic_load_n(&comm->has_routes, __ATOMIC_RELAXED))
        __atomic_store_n(&comm->has_routes, true, __ATOMIC_RELAXED);
    if (!comm || (is_exact && !channel))
        route = &self->uncached;
    if (channel) {
        route_of[channel - self->writer.segment->channels] = (uint16_t)(route - self->routes);
        channel->last_use = (uint32_t)self->writer.thread->version;
    }

    if (self->polled == route)
        self->polled = &self->no_route;
    route->rank = rank;
    route->given_tag = tag;
    route->address = (struct rw_mpi_address){address.comm, address.peer, address.tag};
    route->channel = channel ? channel : &self->spare_channel;
    route->send_site = channel ? rw_channel_send_site(self->writer.segment, channel) : &self->spare_site;
    __atomic_store_n(&route->handle, handle, __ATOMIC_RELAXED);
    return route;
}

uint64_t rw_mpi_count_send(struct rw_mpi_thread *self, const struct rw_operation *send)
{
    if (!rw_mpi_is_exact(send->peer, send->tag))
        return 0;
    struct rw_channel *channel = find_channel(self, send);
    if (channel) {
        *rw_channel_send_site(self->writer.segment, channel) = send->site;
        return rw_channel_add_send(channel, self->writer.thread, send->bytes);
    }
    rw_channel_count_unplaced(self->writer.segment, send);
    return 1;
}

void rw_mpi_count_receive(struct rw_mpi_thread *self, const struct rw_operation *receive)
{
    if (!rw_mpi_is_exact(receive->peer, receive->tag))
        return;
    struct rw_channel *channel = find_channel(self, receive);
    if (channel)
        rw_channel_add_receive(channel, self->writer.thread);
    else
        rw_channel_count_unplaced(self->writer.segment, receive);
}

void rw_mpi_count_receipt(struct rw_mpi_thread *self, struct rw_operation *receive,
                          struct rw_mpi_members *members, const void *status)
{
    if (status && members && rw_mpi_is_wildcard(receive->peer, receive->tag)) {
        struct rw_mpi_envelope envelope = rw_mpi_envelope_of(status);
        int32_t source = rw_mpi_members_peer(members, 0, envelope.source);
        if (rw_mpi_is_exact(source, envelope.tag)) {
            receive->peer = source;
            receive->tag = envelope.tag;
        }
    }
    if (rw_mpi_is_wildcard(receive->peer, receive->tag))
        rw_channel_mark_doubtful(&self->writer, receive);
    else
        rw_mpi_count_receive(self, receive);
}
