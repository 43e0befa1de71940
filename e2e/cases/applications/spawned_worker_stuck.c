/* A manager spawns two workers and waits for their answers. Worker 1 sleeps until there is a file named `go`.
 */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, answer = 0;
    MPI_Comm parent, workers;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (parent == MPI_COMM_NULL) {
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &workers,
                       MPI_ERRCODES_IGNORE);
        for (int worker = 0; worker < 2; worker++)
            MPI_Recv(&answer, 1, MPI_INT, worker, 0, workers, MPI_STATUS_IGNORE);
    } else {
        while (rank == 1 && access("go", F_OK) != 0)
            usleep(100000);
        MPI_Send(&answer, 1, MPI_INT, 0, 0, parent);
    }
    MPI_Finalize();
}
