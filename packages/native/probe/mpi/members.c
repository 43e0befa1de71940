#include "probe/mpi/members.h"

#include <stdlib.h>

struct rw_mpi_members *rw_mpi_members_create(struct rw_mpi_members members)
{
    struct rw_mpi_members *created = malloc(sizeof *created);
    members.users = 1;
    if (created)
        *created = members;
    return created;
}

struct rw_mpi_members *rw_mpi_members_share(struct rw_mpi_members *members)
{
    __atomic_fetch_add(&members->users, 1, __ATOMIC_RELAXED);
    return members;
}

/* Handles start as 0, so that one of 32 bits leaves the rest of its word clean. */
static rw_word take_group(rw_word comm, bool is_remote)
{
    rw_word group = 0;
    int result =
        (is_remote ? rw_mpi_abi.library.comm_remote_group : rw_mpi_abi.library.comm_group)(comm, &group);
    return result == 0 ? group : 0;
}

static void free_group(rw_word group)
{
    if (group)
        rw_mpi_abi.library.group_free(&group);
}

struct rw_mpi_members *rw_mpi_members_keep(struct rw_mpi_members *members, rw_word comm)
{
    if (members->first == RW_NONE && !__atomic_load_n(&members->group, __ATOMIC_ACQUIRE)) {
        rw_word group = take_group(comm, members->is_inter);
        rw_word none = 0;
        if (!__atomic_compare_exchange_n(&members->group, &none, group, false, __ATOMIC_RELEASE,
                                         __ATOMIC_ACQUIRE))
            free_group(group);
    }
    return rw_mpi_members_share(members);
}

void rw_mpi_members_release(struct rw_mpi_members *members)
{
    if (!members || __atomic_sub_fetch(&members->users, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    free_group(members->group);
    free(members->known);
    free(members);
}

int32_t rw_mpi_group_member(rw_word group, int rank, rw_word world)
{
    rw_word taken = world ? 0 : take_group(rw_mpi_abi.comm_world, false);
    int member = RW_NONE;
    if (group && (world || taken))
        rw_mpi_abi.library.group_translate_ranks(group, 1, &rank, world ? world : taken, &member);
    free_group(taken);
    return member >= 0 ? member : RW_NONE;
}

int32_t rw_mpi_comm_member(rw_word comm, bool is_remote, int rank, rw_word world)
{
    rw_word group = take_group(comm, is_remote);
    int32_t member = rw_mpi_group_member(group, rank, world);
    free_group(group);
    return member;
}

static int32_t *known_of(struct rw_mpi_members *members)
{
    int32_t *known = __atomic_load_n(&members->known, __ATOMIC_ACQUIRE);
    int32_t *fresh = known ? NULL : calloc((size_t)members->peer_count, sizeof *fresh);
    if (fresh && __atomic_compare_exchange_n(&members->known, &known, fresh, false, __ATOMIC_RELEASE,
                                             __ATOMIC_ACQUIRE))
        return fresh;
    free(fresh);
    return known;
}

int32_t rw_mpi_members_look_up(struct rw_mpi_members *members, rw_word comm, int rank)
{
    int32_t *known = known_of(members);
    int32_t stored = known ? __atomic_load_n(&known[rank], __ATOMIC_RELAXED) : 0;
    if (stored)
        return stored - 1;
    rw_word group = __atomic_load_n(&members->group, __ATOMIC_ACQUIRE);
    int32_t peer = group  ? rw_mpi_group_member(group, rank, members->world)
                   : comm ? rw_mpi_comm_member(comm, members->is_inter, rank, members->world)
                          : RW_NONE;
    if (known)
        __atomic_store_n(&known[rank], peer + 1, __ATOMIC_RELAXED);
    return peer;
}
