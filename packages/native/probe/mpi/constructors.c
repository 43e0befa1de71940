/* Calls that make, name and free communicators. Every member works out the same identity, with no message. */
#include "probe/mpi/collectives.h"
#include "probe/mpi/handlers.h"
#include "probe/mpi/hooks.h"
#include "probe/mpi/world.h"
#include "telemetry/epochs.h"
#include "telemetry/hash.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* Hashing a group's members costs Open MPI this many steps at most: a millisecond or two. */
enum {
    MAX_MEMBERS_TIMES_WORLD = 1 << 18
};

struct occurrences {
    uint64_t key;
    uint64_t count;
};

static int compare_occurrences(const void *left, const void *right)
{
    uint64_t left_key = ((const struct occurrences *)left)->key;
    uint64_t right_key = ((const struct occurrences *)right)->key;
    return (left_key > right_key) - (left_key < right_key);
}

/* How often this key has been counted, this time included. 0 if memory ran out. */
static uint64_t count_occurrence(uint64_t key)
{
    static void *tree;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct occurrences *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return 0;
    fresh->key = key;

    pthread_mutex_lock(&lock);
    struct occurrences **found = tsearch(fresh, &tree, compare_occurrences);
    uint64_t count = found ? ++(*found)->count : 0;
    if (count != 1)
        free(fresh);
    pthread_mutex_unlock(&lock);
    return count;
}

static rw_word read_handle(const struct rw_mpi_invocation *invocation, rw_position position, bool is_file)
{
    rw_word pointer = invocation->arguments[position];
    return is_file && pointer ? *(const rw_word *)pointer : rw_mpi_handle_behind(invocation, position);
}

/* 0 where the call failed, or made nothing for this rank. */
static rw_word read_output(const struct rw_mpi_invocation *invocation, int result)
{
    const struct rw_mpi_call *call = invocation->call;
    rw_word handle = result == 0 ? read_handle(invocation, call->output, call->makes == RW_COMM_FILE) : 0;
    return handle == rw_mpi_abi.comm_null ? 0 : handle;
}

/* Asks the library about a new communicator. Only an intercommunicator needs any member's world rank. */
static struct rw_mpi_new_comm inspect(rw_word handle, rw_word world)
{
    const struct rw_mpi_library *library = &rw_mpi_abi.library;
    struct rw_mpi_new_comm made = {0};
    int is_inter = 0;
    int remote_size = 0;
    if (library->comm_test_inter(handle, &is_inter) != 0 || library->comm_rank(handle, &made.index) != 0 ||
        library->comm_size(handle, &made.size) != 0 ||
        (is_inter && library->comm_remote_size(handle, &remote_size) != 0))
        return made;

    struct rw_mpi_members members = {.first = !is_inter && made.size == 1 ? rw_mpi_world.rank : RW_NONE,
                                     .peer_count = is_inter ? remote_size : made.size,
                                     .is_inter = is_inter,
                                     .world = world};
    if (is_inter) {
        int32_t local_leader = rw_mpi_comm_member(handle, false, 0, world);
        int32_t remote_leader = rw_mpi_comm_member(handle, true, 0, world);
        if (local_leader == RW_NONE || remote_leader == RW_NONE)
            return made;
        /* The group with the lower leader is numbered first. */
        made.index += local_leader < remote_leader ? 0 : remote_size;
        made.size += remote_size;
    }
    made.members = made.size <= rw_mpi_world.size ? rw_mpi_members_create(members) : NULL;
    return made;
}

/* The same on both sides of an intercommunicator. With `limit` 1 it covers the leaders alone. */
static uint64_t hash_members(rw_word handle, const struct rw_mpi_new_comm *made, int32_t limit)
{
    const struct rw_mpi_members *members = made->members;
    uint64_t sum = 0;
    for (int is_remote = 0; is_remote <= members->is_inter; is_remote++) {
        int32_t count =
            is_remote == members->is_inter ? members->peer_count : made->size - members->peer_count;
        uint64_t hash = 0;
        for (int32_t rank = 0; rank < count && rank < limit; rank++)
            hash = rw_hash_add(hash, (uint64_t)rw_mpi_comm_member(handle, is_remote, rank, members->world));
        sum += hash;
    }
    return sum;
}

/* A window has no communicator to ask later. */
static struct rw_mpi_new_comm inherit(const struct rw_mpi_invocation *invocation,
                                      const struct rw_mpi_comm *parent)
{
    struct rw_mpi_members *members = invocation->call->makes == RW_COMM_WINDOW
                                         ? rw_mpi_members_keep(parent->members, parent->handle)
                                         : rw_mpi_members_share(parent->members);
    return (struct rw_mpi_new_comm){.members = members, .size = parent->size, .index = parent->index};
}

static struct rw_mpi_new_comm derive(const struct rw_mpi_invocation *invocation,
                                     const struct rw_mpi_comm *parent, rw_word handle)
{
    const struct rw_mpi_call *call = invocation->call;
    if (rw_mpi_has(invocation, RW_CALL_KEEPS_MEMBERS))
        return inherit(invocation, parent);
    struct rw_mpi_new_comm made = inspect(handle, parent->members->world);
    if (!made.members)
        return made;
    /* A topology that may not reorder has the parent's first ranks. */
    if (call->reorder && !rw_mpi_int(invocation, call->reorder) && parent->members->first != RW_NONE)
        made.members->first = parent->members->first;
    if (call->label)
        made.origin = (uint32_t)rw_mpi_int(invocation, call->label);
    if (rw_mpi_has(invocation, RW_CALL_MAKES_SEVERAL))
        made.origin = hash_members(handle, &made, 1);
    return made;
}

/* Made by a collective of the parent, whose sequence number all members share. */
int rw_mpi_derive(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_comm *parent = rw_mpi_comm_of(invocation);
    uint64_t origin = parent ? rw_hash_add(parent->id, parent->sequence + 1) : 0;
    int result = rw_mpi_run_collective(invocation, parent);
    rw_word handle = read_output(invocation, result);
    if (handle) {
        struct rw_mpi_new_comm made =
            parent ? derive(invocation, parent, handle) : (struct rw_mpi_new_comm){0};
        made.origin = rw_hash_add(origin, made.origin);
        rw_mpi_comm_add(invocation, handle, made);
    }
    return rw_mpi_finish(invocation, result);
}

static uint64_t hash_label(const struct rw_mpi_invocation *invocation, const struct rw_mpi_comm *parent)
{
    rw_word label = invocation->arguments[invocation->call->label];
    if (rw_mpi_has(invocation, RW_CALL_LABEL_IS_TEXT))
        return rw_hash_bytes(invocation->call->id, (const char *)label, strlen((const char *)label));
    /* Threads may create groups with one tag at once, on different parents. */
    return rw_hash_add(invocation->call->comm ? invocation->call->id : parent->id, (uint32_t)label);
}

/*
 * Members count the same occurrences only if the key says exactly who they are. Its size says that of a group
 * of every rank. A large part of a large job would take too long to list, and is known only by its leaders.
 */
static uint64_t identify_group(rw_word handle, const struct rw_mpi_new_comm *made)
{
    if (made->size == rw_mpi_world.size)
        return hash_members(handle, made, 1);
    bool is_small = (int64_t)made->size * rw_mpi_world.size <= MAX_MEMBERS_TIMES_WORLD;
    if (!is_small && made->size > 1)
        rw_mpi_forbid_proofs(RW_CAUSE_LARGE_GROUP);
    return hash_members(handle, made, is_small ? made->size : 1);
}

/* Made by groups that share no sequence number, and so known by its members, its tag and how often it was
 * made. */
int rw_mpi_assemble(struct rw_mpi_invocation *invocation)
{
    bool has_parent = !rw_mpi_has(invocation, RW_CALL_LABEL_IS_TEXT);
    struct rw_mpi_comm *parent = has_parent ? rw_mpi_comm_find(rw_mpi_handle_in(invocation, 1)) : NULL;
    int result = rw_mpi_run_collective(invocation, invocation->call->comm ? parent : NULL);
    rw_word handle = read_output(invocation, result);
    if (!handle)
        return rw_mpi_finish(invocation, result);

    struct rw_mpi_new_comm made = {0};
    if (has_parent ? parent != NULL : !rw_mpi_world.has_several_sessions)
        made = inspect(handle, parent ? parent->members->world : rw_mpi_world.group);
    if (made.members) {
        uint64_t key =
            rw_hash_add(hash_label(invocation, parent) + (uint64_t)made.size, identify_group(handle, &made));
        uint64_t occurrence = count_occurrence(key);
        if (occurrence == 0)
            rw_mpi_forbid_proofs(RW_CAUSE_NO_MEMORY);
        made.origin = rw_hash_add(key, occurrence);
    }
    rw_mpi_comm_add(invocation, handle, made);
    return rw_mpi_finish(invocation, result);
}

int rw_mpi_rename(struct rw_mpi_invocation *invocation)
{
    int result = rw_mpi_forward(invocation);
    const struct rw_mpi_comm *comm = rw_mpi_comm_find(rw_mpi_handle_in(invocation, invocation->call->comm));
    if (result == 0 && comm && comm->published)
        rw_copy_text(comm->published->name, sizeof comm->published->name,
                     (const char *)invocation->arguments[invocation->call->label]);
    return result;
}

int rw_mpi_destroy(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_comm *comm = rw_mpi_comm_find(
        read_handle(invocation, invocation->call->comm, rw_mpi_has(invocation, RW_CALL_ON_FILE)));
    /* Another thread may get the same handle before this call returns, and must not get this entry with it.
     */
    if (comm)
        __atomic_fetch_add(&comm->users, 1, __ATOMIC_RELAXED);
    if (comm && invocation->call->id == RW_MPI_Comm_free)
        rw_mpi_note_comm_freed(comm->id);
    int result = rw_mpi_run_collective(invocation, comm);
    if (comm && result == 0 && invocation->call->id == RW_MPI_Win_free)
        rw_epoch_forget_window(invocation->self->writer.segment, comm->id);
    if (comm && result == 0)
        rw_mpi_comm_remove(invocation->self->writer.segment, comm);
    if (comm)
        __atomic_fetch_sub(&comm->users, 1, __ATOMIC_RELEASE);
    return rw_mpi_finish(invocation, result);
}
