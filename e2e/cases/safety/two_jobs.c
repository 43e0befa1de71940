/* HEALTHY, 2 ranks: the rank that the argument names sends late. two_jobs.sh runs two of these side by side.
 */
#include "hold.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank;
    int sender = atoi(argv[1]);
    int word = 0;
    const char *kept_fd = getenv("KEPT_FD");
    if (kept_fd)
        setenv("PMI_FD", kept_fd, 1);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == sender) {
        hold();
        MPI_Send(&word, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(&word, 1, MPI_INT, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    printf("job %d rank %d done\n", sender, rank);
    return MPI_Finalize();
}
