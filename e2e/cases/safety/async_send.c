/* HEALTHY, 2 ranks, MPICH 4.3 and later: a progress hook of rank 0 sends late, while rank 0 is in MPI_Recv.
 */
#include "hold.h"

#include <mpi.h>
#include <stdio.h>

#if MPICH_NUMVERSION >= 40300000
static int word;
static MPI_Request request;

static int hook(MPIX_Async_thing thing)
{
    if (is_held())
        return MPIX_ASYNC_NOPROGRESS;
    MPI_Isend(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    return MPIX_ASYNC_DONE;
}

int main(int argc, char **argv)
{
    int rank;
    int got;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPIX_Async_start(hook, NULL, MPIX_STREAM_NULL);
    MPI_Recv(&got, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    else
        MPI_Send(&got, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    printf("rank %d done\n", rank);
    return MPI_Finalize();
}
#endif
