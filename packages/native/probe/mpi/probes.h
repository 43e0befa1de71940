/*
 * What a thread has probed for, so that a loop which polls several things in turn shows them all. A probe
 * like the last one only counts in the thread's slot, and the table is written when the thread turns to
 * another.
 */
#ifndef RW_PROBE_MPI_PROBES_H
#define RW_PROBE_MPI_PROBES_H

#include "probe/mpi/call.h"

RW_SPECIALISED void rw_mpi_turn_to_probe(const struct rw_mpi_invocation *invocation,
                                         struct rw_mpi_route *route)
{
    struct rw_mpi_thread *self = invocation->self;
    struct rw_thread *thread = invocation->thread;
    self->last_probe->site = thread->probe_site;
    self->last_probe->empty_probes = thread->empty_probes;

    _Static_assert(offsetof(struct rw_probe, site) == sizeof route->address, "an address starts a probe");
    struct rw_probe *probe = &self->probes[route->probe];
    if (RW_UNLIKELY(memcmp(probe, &route->address, sizeof route->address) != 0)) {
        route->probe = self->probe_count++ % RW_PROBES;
        probe = &self->probes[route->probe];
        probe->empty_probes = 0;
        probe->site = invocation->site;
        memcpy(probe, &route->address, sizeof route->address);
    }
    probe->call = invocation->call->id;
    thread->probe = route->probe;
    self->last_probe = probe;
    self->polled = invocation->is_frequent ? route : &self->no_route;
}

#endif
