/* The communicators, windows and files that the program holds, by handle. Finding one takes no lock. */
#ifndef RW_PROBE_MPI_COMMUNICATORS_H
#define RW_PROBE_MPI_COMMUNICATORS_H

#include "probe/mpi/call.h"

/* World ranks in communicator order. An intercommunicator lists its local group and then the remote one. */
struct rw_mpi_members {
    int32_t *ranks;
    int32_t count;
    int32_t local_count;
};

struct rw_mpi_comm {
    /* 0 once freed. */
    rw_word handle;
    struct rw_mpi_comm *next_in_bucket;
    uint64_t id;
    uint64_t sequence;
    /* `ranks` is NULL where one strided range says it all. */
    struct rw_mpi_members members;
    struct rw_range range;
    /* Requests that still need to translate a source. They may outlive the handle. */
    int users;
    /* NULL where the segment had no room. */
    struct rw_communicator *published;
};

/* This process's world rank. */
extern int32_t rw_mpi_own_rank;

struct rw_mpi_comm *rw_mpi_comm_find(rw_word handle);

/* The communicator that the call names. An unknown one marks the rank as making untracked calls. */
struct rw_mpi_comm *rw_mpi_comm_of(const struct rw_mpi_invocation *invocation);

/*
 * Takes over members->ranks. The identity is `origin` hashed with the members, in a way that comes out the
 * same on both sides of an intercommunicator. Returns NULL if memory ran out.
 */
struct rw_mpi_comm *rw_mpi_comm_add(const struct rw_mpi_invocation *invocation, rw_word handle,
                                    uint64_t origin, struct rw_mpi_members members);
bool rw_mpi_comm_add_predefined(const struct rw_mpi_invocation *invocation, int rank, int size);
void rw_mpi_comm_remove(struct rw_segment *segment, struct rw_mpi_comm *comm);

uint64_t rw_mpi_members_hash(const struct rw_mpi_members *members);

static inline bool rw_mpi_comm_is_inter(const struct rw_mpi_comm *comm)
{
    return comm->members.local_count < comm->members.count;
}

static inline int32_t rw_mpi_comm_member(const struct rw_mpi_comm *comm, int32_t index)
{
    return comm->members.ranks ? comm->members.ranks[index] : comm->range.first + index * comm->range.stride;
}

/* The world rank of a point-to-point peer, or RW_NONE for one that is out of range. */
static inline int32_t rw_mpi_comm_peer(const struct rw_mpi_comm *comm, int rank)
{
    int32_t first = rw_mpi_comm_is_inter(comm) ? comm->members.local_count : 0;
    return rank >= 0 && rank < comm->members.count - first ? rw_mpi_comm_member(comm, first + rank) : RW_NONE;
}

#endif
