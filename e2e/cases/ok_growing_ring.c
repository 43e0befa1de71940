/* Any size: passes messages of 64 B to 64 KiB round a ring. With an argument, it repeats the smallest until
 * the file `go` exists. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static char outgoing[1 << 16];
static char incoming[1 << 16];

static void pass_on(int me, int size, int bytes)
{
    MPI_Request requests[2];
    MPI_Irecv(incoming, bytes, MPI_BYTE, (me + size - 1) % size, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(outgoing, bytes, MPI_BYTE, (me + 1) % size, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
}

int main(int argc, char **argv)
{
    int me;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0, may_go = 0; !may_go; step++) {
        may_go = argc == 1 || access("go", F_OK) == 0;
        pass_on(me, size, 64);
        MPI_Allreduce(MPI_IN_PLACE, &may_go, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (me == 0 && step == 3) {
            puts("running");
            fflush(stdout);
        }
        usleep(10000);
    }
    for (int bytes = 64; bytes <= (int)sizeof outgoing; bytes *= 2) {
        pass_on(me, size, bytes);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
