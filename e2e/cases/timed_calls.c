/* Prints nanoseconds: of one point-to-point call for a single rank, and of 8-byte latency for two. */
#include <mpi.h>
#include <stdio.h>

static const double WARM_UP_SECONDS = 0.7;
static const double SECONDS = 0.8;
enum {
    BLOCK = 1000
};

static long sent;
static long received;

/* Each returns how many of what it measures it has done. */
static int talk_to_self(void)
{
    MPI_Request request;
    MPI_Irecv(&received, 1, MPI_LONG, 0, 1, MPI_COMM_WORLD, &request);
    MPI_Send(&sent, 1, MPI_LONG, 0, 1, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isend(&sent, 1, MPI_LONG, 0, 2, MPI_COMM_WORLD, &request);
    MPI_Recv(&received, 1, MPI_LONG, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return 6;
}

static int ping_pong(int rank)
{
    if (rank == 0)
        MPI_Send(&sent, 1, MPI_LONG, 1, 1, MPI_COMM_WORLD);
    MPI_Recv(&received, 1, MPI_LONG, 1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(&sent, 1, MPI_LONG, 0, 1, MPI_COMM_WORLD);
    return 2;
}

static double mean_over(double seconds, int rank, int size)
{
    double start = MPI_Wtime();
    double elapsed = 0;
    double count = 0;
    while (elapsed < seconds) {
        for (int turn = 0; turn < BLOCK; turn++)
            count += size == 1 ? talk_to_self() : ping_pong(rank);
        elapsed = MPI_Wtime() - start;
        MPI_Bcast(&elapsed, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    return 1e9 * elapsed / count;
}

int main(int count, char **words)
{
    int rank;
    int size;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        puts("started");
        fflush(stdout);
    }
    if (count == 1) {
        mean_over(WARM_UP_SECONDS, rank, size);
        double nanoseconds = mean_over(SECONDS, rank, size);
        if (rank == 0)
            printf("%.2f ns\n", nanoseconds);
    }
    MPI_Finalize();
    return 0;
}
