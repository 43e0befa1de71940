/* 1 rank, which spawns 2 more of itself. Those receive from each other, and neither sends. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Comm other;
    int me, value;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_get_parent(&other);

    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    else
        MPI_Recv(&value, 1, MPI_INT, 1 - me, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    MPI_Barrier(other);
    MPI_Finalize();
    return 0;
}
