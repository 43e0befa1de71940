/* HANGS, 2 ranks, MPI 4: a deadlock on a communicator with mpi_assert_allow_overtaking, which forbids a
 * proof. The hint is set before MPI_Init. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;
    int word;
    MPI_Info info;
    MPI_Comm comm;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_allow_overtaking", "true");
    MPI_Init(&argc, &argv);
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Recv(&word, 1, MPI_INT, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
