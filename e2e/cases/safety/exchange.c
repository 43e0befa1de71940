/* 2 ranks, as a program or as a library for loads_mpi.c: rank 0 sends three messages. With HANG set, both
 * then receive. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int exchange(void)
{
    int rank;
    int word = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 3; round++) {
        if (rank == 0)
            MPI_Send(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (getenv("HANG"))
        MPI_Recv(&word, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("rank %d done\n", rank);
    fflush(stdout);
    return MPI_Finalize();
}

int main(void)
{
    return exchange();
}
