/* Calls that make, name and free communicators. Every member works out the same identity, with no message. */
#include "probe/mpi/collectives.h"
#include "probe/mpi/members.h"
#include "telemetry/epochs.h"
#include "telemetry/hash.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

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

static rw_word read_handle(rw_word pointer, bool is_file)
{
    if (!pointer)
        return 0;
    return is_file ? *(const rw_word *)pointer : rw_mpi_handle_at(pointer, 0);
}

/* 0 where the call failed, or made nothing for this rank. */
static rw_word read_output(const struct rw_mpi_invocation *invocation, int result)
{
    const struct rw_mpi_call *call = invocation->call;
    rw_word handle =
        result == 0 ? read_handle(invocation->arguments[call->output], call->makes == RW_COMM_FILE) : 0;
    return handle == rw_mpi_abi.comm_null ? 0 : handle;
}

/* A communicator that cannot be followed must not be taken for an earlier one with the same handle. */
static void add_or_forget(const struct rw_mpi_invocation *invocation, rw_word handle, uint64_t origin,
                          struct rw_mpi_members members)
{
    struct rw_mpi_comm *stale = members.ranks ? NULL : rw_mpi_comm_find(handle);
    if (stale)
        rw_mpi_comm_remove(invocation->writer->segment, stale);
    if (members.ranks)
        rw_mpi_comm_add(invocation, handle, origin, members);
}

/* Made by a collective of the parent, whose sequence number all members share. */
int rw_mpi_derive(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_comm *parent = rw_mpi_comm_of(invocation);
    uint64_t origin = parent ? rw_hash_add(parent->id, parent->sequence + 1) : 0;
    int result = rw_mpi_run_collective(invocation, parent);
    rw_word handle = read_output(invocation, result);
    if (handle) {
        struct rw_mpi_members members = {0};
        if (parent)
            members = rw_mpi_has(invocation, RW_CALL_KEEPS_MEMBERS) ? rw_mpi_members_copy(parent)
                                                                    : rw_mpi_members_query(handle);
        add_or_forget(invocation, handle, origin, members);
    }
    return rw_mpi_finish(invocation, result);
}

static uint64_t hash_label(const struct rw_mpi_invocation *invocation)
{
    rw_word label = invocation->arguments[invocation->call->label];
    if (rw_mpi_has(invocation, RW_CALL_LABEL_IS_TEXT))
        return rw_hash_bytes(invocation->call->id, (const char *)label, strlen((const char *)label));
    /* Threads may create groups with one tag at once, on different parents. */
    const struct rw_mpi_comm *parent =
        invocation->call->comm ? NULL : rw_mpi_comm_find(rw_mpi_handle(invocation->arguments[1]));
    return rw_hash_add(parent ? parent->id : invocation->call->id, (uint32_t)label);
}

/* Made by groups that share no sequence number, and so known by its members, its tag and how often it was
 * made. */
int rw_mpi_assemble(struct rw_mpi_invocation *invocation)
{
    int result =
        rw_mpi_run_collective(invocation, invocation->call->comm ? rw_mpi_comm_of(invocation) : NULL);
    rw_word handle = read_output(invocation, result);
    if (handle) {
        struct rw_mpi_members members = rw_mpi_members_query(handle);
        uint64_t key = members.ranks ? rw_hash_add(hash_label(invocation), rw_mpi_members_hash(&members)) : 0;
        uint64_t occurrence = count_occurrence(key);
        if (occurrence == 0)
            rw_segment_note_gap(invocation->writer->segment, RW_GAP_UNTRACKED_CALL);
        add_or_forget(invocation, handle, rw_hash_add(key, occurrence), members);
    }
    return rw_mpi_finish(invocation, result);
}

int rw_mpi_rename(struct rw_mpi_invocation *invocation)
{
    int result = rw_mpi_forward(invocation);
    const struct rw_mpi_comm *comm =
        rw_mpi_comm_find(rw_mpi_handle(invocation->arguments[invocation->call->comm]));
    if (result == 0 && comm && comm->published)
        rw_copy_text(comm->published->name, sizeof comm->published->name,
                     (const char *)invocation->arguments[invocation->call->label]);
    return result;
}

int rw_mpi_destroy(struct rw_mpi_invocation *invocation)
{
    rw_word pointer = invocation->arguments[invocation->call->comm];
    struct rw_mpi_comm *comm =
        rw_mpi_comm_find(read_handle(pointer, rw_mpi_has(invocation, RW_CALL_ON_FILE)));
    /* Another thread may get the same handle before this call returns, and must not get this entry with it.
     */
    if (comm)
        __atomic_fetch_add(&comm->users, 1, __ATOMIC_RELAXED);
    int result = rw_mpi_run_collective(invocation, comm);
    if (comm && result == 0 && invocation->call->id == RW_MPI_Win_free)
        rw_epoch_forget_window(invocation->writer->segment, comm->id);
    if (comm && result == 0)
        rw_mpi_comm_remove(invocation->writer->segment, comm);
    if (comm)
        __atomic_fetch_sub(&comm->users, 1, __ATOMIC_RELEASE);
    return rw_mpi_finish(invocation, result);
}
