/*
 * HEALTHY, 2 ranks: rank 1 makes one of its barriers through a pointer from the library's own handle, as
 * Python's ctypes does. The slow reduction only keeps both ranks inside MPI. usage: dlsym_call LIBRARY
 */
#include "hold.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static void reduce_slowly(void *in, void *out, int *count, MPI_Datatype *type)
{
    compute_while_held();
}

int main(int argc, char **argv)
{
    int rank;
    int word = 0;
    int sum;
    MPI_Op slow;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(reduce_slowly, 1, &slow);
    int (*barrier)(MPI_Comm) = dlsym(dlopen(argv[1], RTLD_NOW), "MPI_Barrier");
    if (rank == 1)
        barrier(MPI_COMM_WORLD);
    else
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Allreduce(&word, &sum, 1, MPI_INT, slow, MPI_COMM_WORLD);
    printf("rank %d done\n", rank);
    return MPI_Finalize();
}
