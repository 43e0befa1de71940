/* The communicators, windows and files that the program holds, by handle. Finding one takes no lock. */
#ifndef RW_PROBE_MPI_COMMUNICATORS_H
#define RW_PROBE_MPI_COMMUNICATORS_H

#include "probe/mpi/call.h"
#include "probe/mpi/members.h"
#include "telemetry/hash.h"

enum {
    RW_MPI_BUCKET_COUNT = 4096
};

struct rw_mpi_comm {
    /* 0 once freed. */
    rw_word handle;
    struct rw_mpi_comm *next_in_bucket;
    uint64_t id;
    uint64_t sequence;
    struct rw_mpi_members *members;
    /* NULL where the segment had no room. */
    struct rw_communicator *published;
    /* Of all its members, and this rank's place among them. */
    int32_t size;
    int32_t index;
    /* Calls that are freeing it, and that need the entry even if its handle is given out again meanwhile. */
    int users;
    /* Some thread may have a route for it. */
    bool has_routes;
};

/* An entry never leaves its bucket and is never freed, only reused in place, so a search needs no lock. */
extern struct rw_mpi_comm *rw_mpi_buckets[RW_MPI_BUCKET_COUNT];

static inline struct rw_mpi_comm *rw_mpi_comm_find(rw_word handle)
{
    /* Both loads pair with the stores in rw_mpi_comm_add, and make the entry's fields visible. */
    struct rw_mpi_comm *comm = __atomic_load_n(
        &rw_mpi_buckets[rw_hash_index32((uint32_t)handle, RW_MPI_BUCKET_COUNT)], __ATOMIC_ACQUIRE);
    while (comm && __atomic_load_n(&comm->handle, __ATOMIC_ACQUIRE) != handle)
        comm = comm->next_in_bucket;
    return handle ? comm : NULL;
}

/* The communicator that the call names. An unknown one forbids proofs. */
RW_SPECIALISED struct rw_mpi_comm *rw_mpi_comm_of(const struct rw_mpi_invocation *invocation)
{
    rw_position position = invocation->call->comm;
    struct rw_mpi_comm *comm =
        rw_mpi_comm_find(rw_mpi_has(invocation, RW_CALL_ON_FILE) ? invocation->arguments[position]
                                                                 : rw_mpi_handle_in(invocation, position));
    if (RW_UNLIKELY(!comm))
        rw_mpi_forbid_proofs(RW_CAUSE_UNKNOWN_COMMUNICATOR);
    return comm;
}

/* What a constructor has found out about a new one. */
struct rw_mpi_new_comm {
    /* The same on every member, and different for any other communicator that one of them has. */
    uint64_t origin;
    /* NULL where it cannot be followed. */
    struct rw_mpi_members *members;
    int32_t size;
    int32_t index;
};

/* Takes over the members, and forgets any earlier holder of the handle. Returns NULL if it is not followed.
 */
struct rw_mpi_comm *rw_mpi_comm_add(const struct rw_mpi_invocation *invocation, rw_word handle,
                                    struct rw_mpi_new_comm made);
bool rw_mpi_comm_add_predefined(const struct rw_mpi_invocation *invocation, int rank, int size);
void rw_mpi_comm_remove(struct rw_segment *segment, struct rw_mpi_comm *comm);

#endif
