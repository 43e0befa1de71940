/*
 * From a call's communicator, rank and tag to its channel. Each thread caches the answers, so that a message
 * like an earlier one needs one comparison of its raw arguments.
 */
#ifndef RW_PROBE_MPI_ROUTES_H
#define RW_PROBE_MPI_ROUTES_H

#include "probe/mpi/communicators.h"
#include "telemetry/channels.h"

RW_SPECIALISED struct rw_mpi_route *rw_mpi_route_home(struct rw_mpi_thread *self, rw_word handle, int rank,
                                                      int tag)
{
    /* An odd multiplier keeps the tags of neighbouring ranks apart. */
    uint32_t key = (uint32_t)rank * 0x3d09 + (uint32_t)tag + (uint32_t)handle;
    return &self->routes[rw_hash_index32(key, RW_MPI_ROUTE_COUNT)];
}

RW_SPECIALISED bool rw_mpi_route_matches(const struct rw_mpi_route *route, rw_word handle, int rank, int tag)
{
    return rw_peek(&route->handle) == handle && route->rank == rank && route->given_tag == tag;
}

/*
 * Good until the thread's next search. The peer is RW_NONE for MPI_PROC_NULL, and for arguments that the
 * library will refuse. A route whose channel found no room is the thread's uncached one.
 */
struct rw_mpi_route *rw_mpi_route_find(struct rw_mpi_thread *self, rw_word handle, int rank, int tag);

/* These count on whichever channel the operation names. The first returns the send's number. */
uint64_t rw_mpi_count_send(struct rw_mpi_thread *self, const struct rw_operation *send);
void rw_mpi_count_receive(struct rw_mpi_thread *self, const struct rw_operation *receive);

/* Replaces the wildcards in `receive` from the status, and counts it. Without the means to, it marks the
 * channels as uncertain. */
void rw_mpi_count_receipt(struct rw_mpi_thread *self, struct rw_operation *receive,
                          struct rw_mpi_members *members, const void *status);

/* Both wildcards are negative, and so is the peer of an operation that has none. */
RW_SPECIALISED bool rw_mpi_is_exact(int32_t peer, int32_t tag)
{
    return (peer | tag) >= 0;
}

RW_SPECIALISED bool rw_mpi_is_wildcard(int32_t peer, int32_t tag)
{
    return !rw_mpi_is_exact(peer, tag) && peer != RW_NONE;
}

#endif
