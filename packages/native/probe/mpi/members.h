/*
 * Which world rank a communicator's rank is. Nothing lists the members: the library is asked for one at a
 * time, when a call first names it, and the agents' tables are joined for the rest. Duplicates share what is
 * known.
 */
#ifndef RW_PROBE_MPI_MEMBERS_H
#define RW_PROBE_MPI_MEMBERS_H

#include "probe/mpi/abi.h"
#include "telemetry/layout.h"

struct rw_mpi_members {
    int users;
    /* The peers are the world ranks from this one up, or RW_NONE. */
    int32_t first;
    /* For an intercommunicator, of its remote group. */
    int32_t peer_count;
    bool is_inter;
    /* The group in which world ranks are counted: a session's, or 0 for MPI_COMM_WORLD's. */
    rw_word world;
    /* The peers' group, once something needs it that may outlive the communicator. */
    rw_word group;
    /* Each peer's world rank plus one, or 0 until it has been asked for. */
    int32_t *known;
};

/* With one user. NULL if memory ran out. */
struct rw_mpi_members *rw_mpi_members_create(struct rw_mpi_members members);
struct rw_mpi_members *rw_mpi_members_share(struct rw_mpi_members *members);

/* The same, for a user that will have no communicator to pass to rw_mpi_members_peer. */
struct rw_mpi_members *rw_mpi_members_keep(struct rw_mpi_members *members, rw_word comm);

/* May call the library. */
void rw_mpi_members_release(struct rw_mpi_members *members);

int32_t rw_mpi_members_look_up(struct rw_mpi_members *members, rw_word comm, int rank);

/* The world rank of a peer. RW_NONE for one that is out of range, or of another job. */
static inline int32_t rw_mpi_members_peer(struct rw_mpi_members *members, rw_word comm, int rank)
{
    if (rank < 0 || rank >= members->peer_count)
        return RW_NONE;
    return members->first != RW_NONE ? members->first + rank : rw_mpi_members_look_up(members, comm, rank);
}

/* The same for a valid group. */
int32_t rw_mpi_group_member(rw_word group, int rank, rw_word world);

/* The same for either group of a valid communicator. */
int32_t rw_mpi_comm_member(rw_word comm, bool is_remote, int rank, rw_word world);

#endif
