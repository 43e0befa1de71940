/* HEALTHY, 2 ranks, MPICH: rank 0 waits for a generalized request and a reply. The request's poll function
 * sends what rank 1 replies to, late. */
#include "hold.h"

#include <mpi.h>
#include <stdio.h>

static MPI_Request requests[2];
static int word;
static int has_sent;

static int query(void *state, MPI_Status *status)
{
    MPI_Status_set_elements(status, MPI_BYTE, 0);
    return MPI_Status_set_cancelled(status, 0);
}

static int release(void *state)
{
    return MPI_SUCCESS;
}

static int cancel(void *state, int is_complete)
{
    return MPI_SUCCESS;
}

static int poll_work(void *state, MPI_Status *status)
{
    if (!has_sent && !is_held()) {
        has_sent = 1;
        MPI_Send(&word, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
        MPI_Grequest_complete(requests[0]);
    }
    return MPI_SUCCESS;
}

static int await_work(int count, void **states, double timeout, MPI_Status *status)
{
    while (!has_sent)
        poll_work(NULL, status);
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    int rank;
    int got;
    MPI_Status statuses[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPIX_Grequest_start(query, release, cancel, poll_work, await_work, NULL, &requests[0]);
        MPI_Irecv(&got, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    } else {
        MPI_Recv(&got, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, statuses);
        MPI_Send(&got, 1, MPI_INT, 0, 2, MPI_COMM_WORLD);
    }
    printf("rank %d done\n", rank);
    return MPI_Finalize();
}
