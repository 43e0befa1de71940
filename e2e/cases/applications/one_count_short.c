/* 3 ranks. In the collective that the argument names, rank 2 sends rank 0 nothing, though that expects 4
 * integers. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
    int rank, in[12] = {0}, out[12], expected[3] = {4, 4, 4}, offsets[3] = {0, 4, 8};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int sent[3] = {rank == 2 ? 0 : 4, 4, 4};
    if (strcmp(argv[1], "Gatherv") == 0)
        MPI_Gatherv(in, sent[0], MPI_INT, out, expected, offsets, MPI_INT, 0, MPI_COMM_WORLD);
    else
        MPI_Alltoallv(in, sent, offsets, MPI_INT, out, expected, offsets, MPI_INT, MPI_COMM_WORLD);
    MPI_Finalize();
}
