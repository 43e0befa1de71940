/*
 * Times 8-byte messages between two ranks, through the probe and past it by turns. Each round prints both
 * latencies and then both times for one message of a stream, in nanoseconds.
 */
#define _GNU_SOURCE
#include "direct_calls.h"

#include <stdio.h>

enum {
    WARM_UP_ROUNDS = 40,
    ROUNDS = 200,
    PING_PONGS = 2000,
    WINDOWS = 100,
    WINDOW = 64,
};

static int rank;
static long sent;
static long received[WINDOW];

static double time_latency(const struct calls *calls)
{
    double start = MPI_Wtime();
    for (int turn = 0; turn < PING_PONGS; turn++) {
        if (rank == 0)
            calls->Send(&sent, 1, MPI_LONG, 1, 1, MPI_COMM_WORLD);
        calls->Recv(received, 1, MPI_LONG, 1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            calls->Send(&sent, 1, MPI_LONG, 0, 1, MPI_COMM_WORLD);
    }
    return 1e9 * (MPI_Wtime() - start) / (2 * PING_PONGS);
}

static double time_stream(const struct calls *calls)
{
    MPI_Request requests[WINDOW];
    double start = MPI_Wtime();
    for (int turn = 0; turn < WINDOWS; turn++) {
        for (int index = 0; index < WINDOW; index++) {
            if (rank == 0)
                calls->Isend(&sent, 1, MPI_LONG, 1, 2, MPI_COMM_WORLD, &requests[index]);
            else
                calls->Irecv(&received[index], 1, MPI_LONG, 0, 2, MPI_COMM_WORLD, &requests[index]);
        }
        calls->Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
        if (rank == 0)
            calls->Recv(received, 1, MPI_LONG, 1, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            calls->Send(&sent, 1, MPI_LONG, 0, 3, MPI_COMM_WORLD);
    }
    return 1e9 * (MPI_Wtime() - start) / (WINDOWS * WINDOW);
}

static void time_rounds(void)
{
    static double times[ROUNDS][4];
    const struct calls ways[] = {watched_calls(), direct_calls()};
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        double *row = times[round < 0 ? 0 : round];
        int first = round & 1;
        row[first] = time_latency(&ways[first]);
        row[!first] = time_latency(&ways[!first]);
        row[2 + first] = time_stream(&ways[first]);
        row[2 + !first] = time_stream(&ways[!first]);
    }
    for (int round = 0; rank == 0 && round < ROUNDS; round++)
        printf("%.2f %.2f %.2f %.2f\n", times[round][0], times[round][1], times[round][2], times[round][3]);
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    time_rounds();
    return MPI_Finalize();
}
