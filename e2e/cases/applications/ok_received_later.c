/* HEALTHY, 2 ranks: rank 0 sends a result early, which rank 1 receives only once the file `receive` exists.
 * Until then rank 1 tests a receive with another tag, and drains a steady backlog. The file `stop` ends it.
 */
#include <mpi.h>
#include <unistd.h>

enum {
    RESULT,
    CONTROL,
    ITEM,
    BACKLOG = 1000
};

int main(int argc, char **argv)
{
    int rank, item = 0, found, has_result = 0, stops = 0;
    MPI_Request control;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; rank == 0 && i <= BACKLOG; i++)
        MPI_Send(&item, 1, MPI_INT, 1, i == 0 ? RESULT : ITEM, MPI_COMM_WORLD);
    MPI_Irecv(NULL, 0, MPI_INT, 1 - rank, CONTROL, MPI_COMM_WORLD, &control);
    while (!stops) {
        MPI_Test(&control, &found, MPI_STATUS_IGNORE);
        if (rank == 0)
            MPI_Send(&item, 1, MPI_INT, 1, ITEM, MPI_COMM_WORLD);
        else
            MPI_Recv(&item, 1, MPI_INT, 0, ITEM, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1 && !has_result && access("receive", F_OK) == 0) {
            MPI_Recv(&item, 1, MPI_INT, 0, RESULT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            has_result = 1;
        }
        usleep(10000);
        stops = access("stop", F_OK) == 0;
        MPI_Bcast(&stops, 1, MPI_INT, 1, MPI_COMM_WORLD);
    }
    for (int i = 0; rank == 1 && i < BACKLOG; i++)
        MPI_Recv(&item, 1, MPI_INT, 0, ITEM, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Cancel(&control);
    MPI_Wait(&control, MPI_STATUS_IGNORE);
    MPI_Finalize();
}
