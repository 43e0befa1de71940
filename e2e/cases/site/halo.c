/*
 * Any size: each rank of a periodic grid exchanges with its 26 neighbours, checks what it got, and reduces.
 * Usage: halo [FAULT RANK PEER]. Once the file `fault` exists, RANK deadlocks with PEER, computes, or
 * crashes. The file `stop` ends it well.
 */
/* So that hundreds of waiting ranks leave the processors to the hub and the agents. */
#define NAP_NS 20000000
#include "../applications/napping_waits.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NEIGHBOURS = 26,
    CELLS = 64,
};

enum order {
    GO_ON,
    FAULT,
    STOP,
};

static void find_neighbours(int me, int size, int *neighbours)
{
    int sides[3] = {0};
    MPI_Dims_create(size, 3, sides);
    for (int index = 0; index < NEIGHBOURS; index++) {
        int direction = index < NEIGHBOURS / 2 ? index : index + 1;
        neighbours[index] = 0;
        for (int axis = 0, stride = 1; axis < 3; stride *= sides[axis++], direction /= 3)
            neighbours[index] += stride * ((me / stride + sides[axis] + direction % 3 - 1) % sides[axis]);
    }
}

static void exchange(int me, int step, const int *neighbours)
{
    int out[CELLS] = {me, step};
    int in[NEIGHBOURS][CELLS];
    MPI_Request requests[2 * NEIGHBOURS];
    for (int index = 0; index < NEIGHBOURS; index++)
        MPI_Irecv(in[index], CELLS, MPI_INT, neighbours[index], NEIGHBOURS - 1 - index, MPI_COMM_WORLD,
                  &requests[index]);
    for (int index = 0; index < NEIGHBOURS; index++)
        MPI_Isend(out, CELLS, MPI_INT, neighbours[index], index, MPI_COMM_WORLD,
                  &requests[NEIGHBOURS + index]);
    MPI_Waitall(2 * NEIGHBOURS, requests, MPI_STATUSES_IGNORE);
    for (int index = 0; index < NEIGHBOURS; index++)
        if (in[index][0] != neighbours[index] || in[index][1] != step)
            MPI_Abort(MPI_COMM_WORLD, 9);
}

static void say(const char *what)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%s at %lld\n", what, now.tv_sec * 1000LL + now.tv_nsec / 1000000);
    fflush(stdout);
}

static void compute(void)
{
    say("fault");
    for (volatile unsigned turns = 0;; turns++)
        continue;
}

static void receive_from(int peer)
{
    int word;
    say("fault");
    MPI_Recv(&word, 1, MPI_INT, peer, NEIGHBOURS, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void crash(void)
{
    say("fault");
    *(volatile int *)NULL = 0;
}

int main(int argc, char **argv)
{
    int me;
    int size;
    int neighbours[NEIGHBOURS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    find_neighbours(me, size, neighbours);
    int culprit = argc > 3 ? atoi(argv[2]) : -1;
    int peer = argc > 3 ? atoi(argv[3]) : -1;
    for (int step = 0, order = GO_ON; order != STOP; step++) {
        const char *fault = order == FAULT ? argv[1] : "";
        if (me == culprit && strcmp(fault, "computes") == 0)
            compute();
        exchange(me, step, neighbours);
        if (me == culprit && strcmp(fault, "crash") == 0)
            crash();
        if ((me == culprit || me == peer) && strcmp(fault, "deadlock") == 0)
            receive_from(culprit + peer - me);
        if (me == 0)
            order = access("stop", F_OK) == 0 ? STOP : access("fault", F_OK) == 0 ? FAULT : GO_ON;
        MPI_Allreduce(MPI_IN_PLACE, &order, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (me == 0 && step == 0)
            say("running");
        usleep(200000);
    }
    MPI_Finalize();
    if (me == 0)
        puts("done");
    return 0;
}
