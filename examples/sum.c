/* Adds up the numbers from 1 to N. It has a bug, which docs/tutorial.md finds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    long last = argc > 1 ? atol(argv[1]) : 100;
    long mine = 0, total = 0;
    for (long number = rank + 1; number <= last; number += size)
        mine += number;

    if (mine > 0)
        MPI_Allreduce(&mine, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);

    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("The sum of 1 to %ld is %ld.\n", last, total);
    MPI_Finalize();
    return 0;
}
