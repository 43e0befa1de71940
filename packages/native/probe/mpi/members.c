#include "probe/mpi/members.h"

#include <stdlib.h>

static bool append_group(struct rw_mpi_members *members, rw_word group, rw_word world)
{
    const struct rw_mpi_library *library = &rw_mpi_abi.library;
    int size = 0;
    bool is_sound = library->group_size(group, &size) == 0 && size > 0;
    int *own_ranks = is_sound ? calloc((size_t)size, sizeof *own_ranks) : NULL;
    int32_t *grown =
        own_ranks ? realloc(members->ranks, ((size_t)members->count + (size_t)size) * sizeof *grown) : NULL;
    is_sound = grown != NULL;
    if (is_sound) {
        members->ranks = grown;
        for (int rank = 0; rank < size; rank++)
            own_ranks[rank] = rank;
        is_sound = library->group_translate_ranks(group, size, own_ranks, world, grown + members->count) == 0;
        for (int rank = 0; is_sound && rank < size; rank++)
            is_sound = grown[members->count++] >= 0;
    }
    free(own_ranks);
    return is_sound;
}

static bool append_and_free(struct rw_mpi_members *members, rw_word group, rw_word world)
{
    bool is_sound = append_group(members, group, world);
    rw_mpi_abi.library.group_free(&group);
    return is_sound;
}

static struct rw_mpi_members unless_unsound(struct rw_mpi_members members, bool is_sound)
{
    if (is_sound)
        return members;
    free(members.ranks);
    return (struct rw_mpi_members){0};
}

struct rw_mpi_members rw_mpi_members_of_group(rw_word group)
{
    struct rw_mpi_members members = {0};
    rw_word world = 0;
    if (group == 0 || group == rw_mpi_abi.group_null ||
        rw_mpi_abi.library.comm_group(rw_mpi_abi.comm_world, &world) != 0)
        return members;
    bool is_sound = append_group(&members, group, world);
    rw_mpi_abi.library.group_free(&world);
    return unless_unsound(members, is_sound);
}

/* Handles start as 0, so that one of 32 bits leaves the rest of its word clean. */
struct rw_mpi_members rw_mpi_members_query(rw_word comm)
{
    const struct rw_mpi_library *library = &rw_mpi_abi.library;
    struct rw_mpi_members members = {0};
    rw_word world = 0;
    rw_word local = 0;
    rw_word remote = 0;
    int is_inter = 0;
    if (library->comm_test_inter(comm, &is_inter) != 0 ||
        library->comm_group(rw_mpi_abi.comm_world, &world) != 0)
        return members;

    bool is_sound = library->comm_group(comm, &local) == 0 && append_and_free(&members, local, world);
    members.local_count = members.count;
    if (is_sound && is_inter)
        is_sound = library->comm_remote_group(comm, &remote) == 0 && append_and_free(&members, remote, world);
    library->group_free(&world);
    return unless_unsound(members, is_sound);
}

struct rw_mpi_members rw_mpi_members_copy(const struct rw_mpi_comm *comm)
{
    struct rw_mpi_members members = comm->members;
    members.ranks = calloc((size_t)members.count, sizeof *members.ranks);
    for (int32_t index = 0; members.ranks && index < members.count; index++)
        members.ranks[index] = rw_mpi_comm_member(comm, index);
    return members;
}
