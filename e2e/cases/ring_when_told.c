/* Any size: reduces until the file `stop` exists, or until `hang` does, when every rank receives from the
 * next. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int me;
    int size;
    int told = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; !told; step++) {
        told = access("hang", F_OK) == 0 ? 2 : access("stop", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &told, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (me == 0 && step == 0) {
            puts("running");
            fflush(stdout);
        }
        usleep(20000);
    }
    if (told == 2)
        MPI_Recv(&told, 1, MPI_INT, (me + 1) % size, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
