/* HEALTHY, any size: reduces until the file `stop` exists, and says once that it has begun. Rank 0 also
 * forks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int me;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    if (me == 0 && fork() == 0)
        _exit(0);
    wait(NULL);
    for (int step = 0, stop = 0; !stop; step++) {
        stop = access("stop", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (me == 0 && step == 0) {
            puts("running");
            fflush(stdout);
        }
        usleep(20000);
    }
    MPI_Finalize();
    if (me == 0)
        puts("done");
    return 0;
}
