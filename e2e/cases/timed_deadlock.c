/* Any even size: pairs of ranks receive first, or with an argument send 1 MiB first. Each prints the time at
 * which it blocks. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char data[1 << 20];
    struct timespec now;
    int me;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    /* Spreads the moment over the agent's sampling interval. */
    usleep(1000000 + (unsigned)getpid() % 25 * 10000);
    MPI_Barrier(MPI_COMM_WORLD);
    clock_gettime(CLOCK_REALTIME, &now);
    printf("blocks at %lld\n", (long long)now.tv_sec * 1000 + now.tv_nsec / 1000000);
    fflush(stdout);
    if (argc > 1)
        MPI_Send(data, sizeof data, MPI_BYTE, me ^ 1, 0, MPI_COMM_WORLD);
    MPI_Recv(data, sizeof data, MPI_BYTE, me ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
