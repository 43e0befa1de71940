/*
 * 3 ranks. Rank 0 waits in collectives for a rank 1 that is late, while rank 2, of which it needs nothing,
 * waits for rank 0 and has yet to enter them. Ranks call one collective from different lines, and with counts
 * that differ by right. It relies on the library's not synchronising, which Open MPI and MPICH do not.
 */
#include <mpi.h>
#include <unistd.h>

static void be_late(int rank)
{
    if (rank == 1)
        usleep(1800000);
}

int main(int argc, char **argv)
{
    int rank, token = 0, in[3] = {0}, out[3];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    be_late(rank);
    if (rank == 0) {
        MPI_Gatherv(in, 0, MPI_INT, out, (int[]){0, 2, 0}, (int[]){0, 0, 2}, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Send(&token, 1, MPI_INT, 2, 0, MPI_COMM_WORLD);
    } else {
        if (rank == 2)
            MPI_Recv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Gatherv(in, rank == 1 ? 2 : 0, MPI_INT, NULL, NULL, NULL, MPI_INT, 0, MPI_COMM_WORLD);
    }

    /* In place, the arguments for sending may be anything. */
    const int *unreadable = (const int *)8, ones[] = {1, 1, 1}, offsets[] = {0, 1, 2};
    MPI_Alltoallv(MPI_IN_PLACE, unreadable, unreadable, MPI_DATATYPE_NULL, in, ones, offsets, MPI_INT,
                  MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, in, ones, offsets, MPI_INT, MPI_COMM_WORLD);
    MPI_Finalize();
}
