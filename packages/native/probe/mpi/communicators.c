#include "probe/mpi/communicators.h"

#include "telemetry/communicators.h"
#include "telemetry/hash.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    BUCKET_COUNT = 4096
};

int32_t rw_mpi_own_rank;

/* An entry never leaves its bucket and is never freed, only reused in place, so a search needs no lock. */
static struct rw_mpi_comm *buckets[BUCKET_COUNT];
static struct rw_communicator_table table;
static pthread_mutex_t changes = PTHREAD_MUTEX_INITIALIZER;

struct rw_mpi_comm *rw_mpi_comm_find(rw_word handle)
{
    /* Both loads pair with the stores in rw_mpi_comm_add, and make the entry's fields visible. */
    struct rw_mpi_comm *comm =
        __atomic_load_n(&buckets[rw_hash_index(handle, BUCKET_COUNT)], __ATOMIC_ACQUIRE);
    while (comm && __atomic_load_n(&comm->handle, __ATOMIC_ACQUIRE) != handle)
        comm = comm->next_in_bucket;
    return handle ? comm : NULL;
}

struct rw_mpi_comm *rw_mpi_comm_of(const struct rw_mpi_invocation *invocation)
{
    rw_word word = invocation->arguments[invocation->call->comm];
    struct rw_mpi_comm *comm =
        rw_mpi_comm_find(rw_mpi_has(invocation, RW_CALL_ON_FILE) ? word : rw_mpi_handle(word));
    if (!comm)
        rw_segment_note_gap(invocation->writer->segment, RW_GAP_UNTRACKED_CALL);
    return comm;
}

static uint64_t hash_group(const int32_t *ranks, int32_t count)
{
    uint64_t hash = 0;
    for (int32_t index = 0; index < count; index++)
        hash = rw_hash_add(hash, (uint64_t)ranks[index]);
    return hash;
}

uint64_t rw_mpi_members_hash(const struct rw_mpi_members *members)
{
    return hash_group(members->ranks, members->local_count) +
           hash_group(members->ranks + members->local_count, members->count - members->local_count);
}

static struct rw_mpi_comm *take_entry(rw_word handle)
{
    struct rw_mpi_comm **bucket = &buckets[rw_hash_index(handle, BUCKET_COUNT)];
    struct rw_mpi_comm *comm = *bucket;
    while (comm && (comm->handle != 0 || __atomic_load_n(&comm->users, __ATOMIC_ACQUIRE) > 0))
        comm = comm->next_in_bucket;
    if (comm) {
        free(comm->members.ranks);
        return comm;
    }
    comm = calloc(1, sizeof *comm);
    if (comm) {
        comm->next_in_bucket = *bucket;
        __atomic_store_n(bucket, comm, __ATOMIC_RELEASE);
    }
    return comm;
}

/* The caller holds the lock. */
static void retire(struct rw_segment *segment, struct rw_mpi_comm *comm)
{
    if (comm->published)
        rw_communicator_retire(segment, &table, comm->published);
    comm->published = NULL;
    __atomic_store_n(&comm->handle, 0, __ATOMIC_RELAXED);
}

struct rw_mpi_comm *rw_mpi_comm_add(const struct rw_mpi_invocation *invocation, rw_word handle,
                                    uint64_t origin, struct rw_mpi_members members)
{
    struct rw_segment *segment = invocation->writer->segment;
    struct rw_communicator entry = {
        .members_hash = rw_mpi_members_hash(&members),
        .site = invocation->site,
        .size = members.count,
        .constructor = invocation->call->id,
        .kind = members.local_count < members.count ? RW_COMM_INTER : invocation->call->makes,
    };
    entry.id = rw_hash_add(origin, entry.members_hash) | 1;

    pthread_mutex_lock(&changes);
    /* A library that reuses a handle has freed its last holder, whether or not the probe saw that. */
    struct rw_mpi_comm *stale = rw_mpi_comm_find(handle);
    if (stale)
        retire(segment, stale);
    struct rw_mpi_comm *comm = take_entry(handle);
    if (comm) {
        comm->id = entry.id;
        comm->sequence = 0;
        comm->members = members;
        comm->range = rw_range_at(members.ranks, members.count);
        comm->published = rw_communicator_publish(segment, &table, &entry, members.ranks);
        if (comm->range.count == members.count)
            comm->members.ranks = NULL;
        __atomic_store_n(&comm->handle, handle, __ATOMIC_RELEASE);
    }
    if (!comm || !comm->members.ranks)
        free(members.ranks);
    pthread_mutex_unlock(&changes);
    return comm;
}

void rw_mpi_comm_remove(struct rw_segment *segment, struct rw_mpi_comm *comm)
{
    pthread_mutex_lock(&changes);
    retire(segment, comm);
    pthread_mutex_unlock(&changes);
}

static bool add_named(const struct rw_mpi_invocation *invocation, rw_word handle, const char *name, int first,
                      int count)
{
    struct rw_mpi_members members = {calloc((size_t)count, sizeof(int32_t)), count, count};
    if (!members.ranks)
        return false;
    for (int index = 0; index < count; index++)
        members.ranks[index] = first + index;
    const struct rw_mpi_comm *comm =
        rw_mpi_comm_add(invocation, handle, rw_hash_bytes(0, name, strlen(name)), members);
    if (comm && comm->published)
        rw_copy_text(comm->published->name, sizeof comm->published->name, name);
    return comm;
}

bool rw_mpi_comm_add_predefined(const struct rw_mpi_invocation *invocation, int rank, int size)
{
    rw_mpi_own_rank = rank;
    return add_named(invocation, rw_mpi_abi.comm_world, "MPI_COMM_WORLD", 0, size) &&
           add_named(invocation, rw_mpi_abi.comm_self, "MPI_COMM_SELF", rank, 1);
}
