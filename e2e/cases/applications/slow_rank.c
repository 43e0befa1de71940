/* Correct, but rank 2 takes three times as long for each step. It runs until the file `stop` exists. */
#include "../safety/hold.h"
#include "napping_waits.h"

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int me;
    hold();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    for (int step = 0, is_told = 0; !is_told; step++) {
        usleep(me == 2 ? 300000 : 100000);
        is_told = access("stop", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &is_told, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (me == 0 && step % 10 == 9) {
            puts("running");
            fflush(stdout);
        }
    }
    MPI_Finalize();
    return 0;
}
