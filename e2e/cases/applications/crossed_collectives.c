/*
 * crossed_collectives FIRST SECOND [COUNT]: the last rank calls SECOND and then FIRST, and the others FIRST
 * and then SECOND. `Nothing` is no call, and `Skip` as SECOND has the last rank make neither.
 */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RANKS = 8
};

static int count = 1;
static int counts[MAX_RANKS];
static int offsets[MAX_RANKS];
static int *in;
static int *out;
static MPI_Win window;

#define WORLD MPI_COMM_WORLD
#define CALL(name, ...)             \
    if (strcmp(wanted, #name) == 0) \
    MPI_##name(__VA_ARGS__)

static void make_communicator(const char *wanted)
{
    MPI_Comm made;
    MPI_Group everybody;
    MPI_Comm_group(WORLD, &everybody);
    CALL(Comm_dup, WORLD, &made);
    CALL(Comm_split, WORLD, 0, 0, &made);
    CALL(Comm_create, WORLD, everybody, &made);
    CALL(Cart_create, WORLD, 1, (int[]){1}, (int[]){0}, 0, &made);
}

static void call(const char *wanted)
{
    MPI_Request request = MPI_REQUEST_NULL;
    CALL(Barrier, WORLD);
    CALL(Bcast, out, count, MPI_INT, 0, WORLD);
    CALL(Reduce, in, out, count, MPI_INT, MPI_SUM, 0, WORLD);
    CALL(Gather, in, count, MPI_INT, out, count, MPI_INT, 0, WORLD);
    CALL(Gatherv, in, count, MPI_INT, out, counts, offsets, MPI_INT, 0, WORLD);
    CALL(Scatter, in, count, MPI_INT, out, count, MPI_INT, 0, WORLD);
    CALL(Scatterv, in, counts, offsets, MPI_INT, out, count, MPI_INT, 0, WORLD);
    CALL(Scan, in, out, count, MPI_INT, MPI_SUM, WORLD);
    CALL(Exscan, in, out, count, MPI_INT, MPI_SUM, WORLD);
    CALL(Allreduce, in, out, count, MPI_INT, MPI_SUM, WORLD);
    CALL(Allgather, in, count, MPI_INT, out, count, MPI_INT, WORLD);
    CALL(Allgatherv, in, count, MPI_INT, out, counts, offsets, MPI_INT, WORLD);
    CALL(Alltoall, in, count, MPI_INT, out, count, MPI_INT, WORLD);
    CALL(Alltoallv, in, counts, offsets, MPI_INT, out, counts, offsets, MPI_INT, WORLD);
    CALL(Reduce_scatter, in, out, counts, MPI_INT, MPI_SUM, WORLD);
    CALL(Ibarrier, WORLD, &request);
    CALL(Iallgatherv, in, count, MPI_INT, out, counts, offsets, MPI_INT, WORLD, &request);
    CALL(Win_fence, 0, window);
    make_communicator(wanted);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (argc > 3)
        count = (int)strtol(argv[3], NULL, 10);
    for (int member = 0; member < MAX_RANKS; member++) {
        counts[member] = count;
        offsets[member] = member * count;
    }
    in = calloc((size_t)count * MAX_RANKS, sizeof *in);
    out = calloc((size_t)count * MAX_RANKS, sizeof *out);
    void *memory;
    if (strcmp(argv[1], "Win_fence") == 0)
        MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &memory, &window);

    int is_last = rank == size - 1;
    if (!is_last || strcmp(argv[2], "Skip") != 0) {
        call(argv[is_last ? 2 : 1]);
        call(argv[is_last ? 1 : 2]);
    }
    MPI_Finalize();
}
