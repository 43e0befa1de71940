#include "probe/mpi/communicators.h"

#include "telemetry/communicators.h"

#include <pthread.h>
#include <stdlib.h>

struct rw_mpi_comm *rw_mpi_buckets[RW_MPI_BUCKET_COUNT];
static struct rw_communicator_table table;
/* Never held in a call to the library, which may hold a lock of its own while a callback comes here. */
static pthread_mutex_t changes = PTHREAD_MUTEX_INITIALIZER;

static struct rw_mpi_comm *take_entry(rw_word handle)
{
    struct rw_mpi_comm **bucket = &rw_mpi_buckets[rw_hash_index32((uint32_t)handle, RW_MPI_BUCKET_COUNT)];
    struct rw_mpi_comm *comm = *bucket;
    while (comm && (comm->handle != 0 || __atomic_load_n(&comm->users, __ATOMIC_ACQUIRE) > 0))
        comm = comm->next_in_bucket;
    if (comm)
        return comm;
    comm = calloc(1, sizeof *comm);
    if (comm) {
        comm->next_in_bucket = *bucket;
        __atomic_store_n(bucket, comm, __ATOMIC_RELEASE);
    }
    return comm;
}

/* If a route's own thread fills it again meanwhile, that thread only loses the route. */
static void forget_routes(rw_word handle)
{
    for (uint32_t slot = 0; slot < RW_MAX_THREADS; slot++) {
        struct rw_mpi_thread *thread = rw_mpi_thread_at(slot);
        for (size_t index = 0; thread && index < RW_MPI_ROUTE_COUNT; index++) {
            if (__atomic_load_n(&thread->routes[index].handle, __ATOMIC_RELAXED) == handle)
                __atomic_store_n(&thread->routes[index].handle, 0, __ATOMIC_RELAXED);
        }
    }
}

/* The caller holds the lock, and releases the members that this returns once it no longer does. */
static struct rw_mpi_members *retire(struct rw_segment *segment, struct rw_mpi_comm *comm)
{
    if (!comm || !comm->handle)
        return NULL;
    if (comm->published)
        rw_communicator_retire(segment, &table, comm->published);
    if (__atomic_exchange_n(&comm->has_routes, false, __ATOMIC_RELAXED))
        forget_routes(comm->handle);
    __atomic_store_n(&comm->handle, 0, __ATOMIC_RELAXED);
    return comm->members;
}

struct rw_mpi_comm *rw_mpi_comm_add(const struct rw_mpi_invocation *invocation, rw_word handle,
                                    struct rw_mpi_new_comm made)
{
    struct rw_segment *segment = invocation->self->writer.segment;
    bool is_inter = made.members && made.members->is_inter;
    struct rw_communicator entry = {
        .id = rw_hash_add(made.origin, (uint64_t)made.size) | 1,
        .site = invocation->site,
        .size = made.size,
        .index = made.index,
        .first_member = made.members ? made.members->first : RW_NONE,
        .constructor = invocation->call->id,
        .kind = is_inter ? RW_COMM_INTER : invocation->call->makes,
    };

    pthread_mutex_lock(&changes);
    /* A library that reuses a handle has freed its last holder, whether or not the probe saw that. */
    struct rw_mpi_members *stale = retire(segment, rw_mpi_comm_find(handle));
    struct rw_mpi_comm *comm = made.members ? take_entry(handle) : NULL;
    if (comm) {
        comm->id = entry.id;
        comm->sequence = 0;
        comm->members = made.members;
        comm->size = made.size;
        comm->index = made.index;
        comm->published = rw_communicator_publish(segment, &table, &entry);
        __atomic_store_n(&comm->handle, handle, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&changes);
    rw_mpi_members_release(stale);
    if (!comm)
        rw_mpi_members_release(made.members);
    return comm;
}

void rw_mpi_comm_remove(struct rw_segment *segment, struct rw_mpi_comm *comm)
{
    pthread_mutex_lock(&changes);
    struct rw_mpi_members *members = retire(segment, comm);
    pthread_mutex_unlock(&changes);
    rw_mpi_members_release(members);
}

static bool add_named(const struct rw_mpi_invocation *invocation, rw_word handle, const char *name, int first,
                      int count, int rank)
{
    struct rw_mpi_new_comm made = {
        .origin = rw_hash_bytes((uint64_t)first, name, strlen(name)),
        .members = rw_mpi_members_create((struct rw_mpi_members){.first = first, .peer_count = count}),
        .size = count,
        .index = rank - first,
    };
    const struct rw_mpi_comm *comm = rw_mpi_comm_add(invocation, handle, made);
    if (comm && comm->published)
        rw_copy_text(comm->published->name, sizeof comm->published->name, name);
    return comm;
}

bool rw_mpi_comm_add_predefined(const struct rw_mpi_invocation *invocation, int rank, int size)
{
    return add_named(invocation, rw_mpi_abi.comm_world, "MPI_COMM_WORLD", 0, size, rank) &&
           add_named(invocation, rw_mpi_abi.comm_self, "MPI_COMM_SELF", rank, 1, rank);
}
