#include "probe/mpi/point_to_point.h"

#include "probe/mpi/handlers.h"

struct rw_mpi_members *rw_mpi_keep_senders(rw_word comm)
{
    struct rw_mpi_comm *known = rw_mpi_comm_find(comm);
    return known ? rw_mpi_members_keep(known->members, comm) : NULL;
}

void rw_mpi_count_own_receipt(struct rw_mpi_thread *self, rw_word comm, const void *status)
{
    struct rw_thread *thread = self->writer.thread;
    struct rw_operation *receive = &thread->operations[0];
    struct rw_mpi_envelope envelope = rw_mpi_envelope_of(status);
    const struct rw_mpi_route *route = rw_mpi_route_home(self, comm, envelope.source, envelope.tag);
    if (RW_UNLIKELY(!rw_mpi_route_matches(route, comm, envelope.source, envelope.tag)))
        route = rw_mpi_route_find(self, comm, envelope.source, envelope.tag);
    if (RW_UNLIKELY(!rw_mpi_is_exact(route->address.peer, route->address.tag))) {
        rw_channel_mark_doubtful(&self->writer, receive);
        return;
    }
    memcpy(receive, &route->address, sizeof route->address);
    if (RW_UNLIKELY(route == &self->uncached))
        rw_mpi_count_receive(self, receive);
    else
        rw_channel_add_receive(route->channel, thread);
}

int rw_mpi_finish_peek(struct rw_thread *thread, int result)
{
    rw_thread_begin(thread);
    if (result != 0)
        return rw_mpi_finish_failed(thread, result);
    rw_thread_complete(thread);
    return 0;
}

int rw_mpi_transfer(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_transfer_inline(invocation);
}

int rw_mpi_post(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_post_inline(invocation);
}

int rw_mpi_probe(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_probe_inline(invocation);
}
