/*
 * Prints the mean 8-byte latency of two ranks, in nanoseconds. Unlike a median, it holds the time that a rank
 * loses to other processes. With an argument it only starts.
 */
#include <mpi.h>
#include <stdio.h>

static const double WARM_UP_SECONDS = 0.7;
static const double SECONDS = 0.8;
enum {
    PING_PONGS = 1000
};

static double mean_latency(double seconds, int rank)
{
    long sent = 0, received, count = 0;
    double start = MPI_Wtime(), elapsed = 0;
    for (; elapsed < seconds; count += 2 * PING_PONGS) {
        for (int turn = 0; turn < PING_PONGS; turn++) {
            if (rank == 0)
                MPI_Send(&sent, 1, MPI_LONG, 1, 1, MPI_COMM_WORLD);
            MPI_Recv(&received, 1, MPI_LONG, 1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            if (rank == 1)
                MPI_Send(&sent, 1, MPI_LONG, 0, 1, MPI_COMM_WORLD);
        }
        elapsed = MPI_Wtime() - start;
        MPI_Bcast(&elapsed, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    return 1e9 * elapsed / (double)count;
}

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        puts("started");
        fflush(stdout);
    }
    if (count == 1) {
        mean_latency(WARM_UP_SECONDS, rank);
        double nanoseconds = mean_latency(SECONDS, rank);
        if (rank == 0)
            printf("%.2f ns\n", nanoseconds);
    }
    return MPI_Finalize();
}
