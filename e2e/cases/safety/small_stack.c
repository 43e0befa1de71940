/* HEALTHY, 2 ranks: a thread with the smallest stack there is waits for 256 requests, makes a communicator,
 * and has a call fail. */
#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

enum {
    PAIRS = 128
};

static int rank;
static int words[2 * PAIRS];
static MPI_Request requests[2 * PAIRS];
static MPI_Status statuses[2 * PAIRS];

static void *work(void *unused)
{
    MPI_Comm half;
    for (int tag = 0; tag < PAIRS; tag++) {
        MPI_Irecv(&words[tag], 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[tag]);
        MPI_Isend(&words[PAIRS + tag], 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[PAIRS + tag]);
    }
    MPI_Waitall(2 * PAIRS, requests, statuses);
    MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &half);
    MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN);
    MPI_Send(words, -1, MPI_INT, 0, 0, half);
    MPI_Comm_free(&half);
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t thread;
    pthread_attr_t attributes;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) != 0 ||
        pthread_create(&thread, &attributes, work, NULL) != 0)
        return 9;
    pthread_join(thread, NULL);
    printf("rank %d done\n", rank);
    return MPI_Finalize();
}
