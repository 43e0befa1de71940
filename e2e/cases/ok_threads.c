/* HEALTHY, 2 ranks, MPI_THREAD_MULTIPLE: waves of threads exchange messages, and complete each other's
 * requests. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

enum {
    THREADS = 4,
    WAVES = 40,
    ROUNDS = 5
};

static int peer;
static int inbox[THREADS];
/* Posted by a thread of one wave, and completed by a thread of the next. */
static MPI_Request carried[THREADS];

static void *exchange(void *slot)
{
    int tag = (int)((int *)slot - inbox);
    int word = 0;
    MPI_Request send;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Wait(&carried[tag], MPI_STATUS_IGNORE);
        MPI_Irecv(slot, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &carried[tag]);
        MPI_Isend(&word, 1, MPI_INT, peer, tag, MPI_COMM_WORLD, &send);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int me;
    int level;
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    peer = 1 - me;
    for (int index = 0; index < THREADS; index++)
        carried[index] = MPI_REQUEST_NULL;
    for (int wave = 0; wave < WAVES; wave++) {
        for (int index = 0; index < THREADS; index++)
            pthread_create(&threads[index], NULL, exchange, &inbox[index]);
        for (int index = 0; index < THREADS; index++)
            pthread_join(threads[index], NULL);
    }
    MPI_Waitall(THREADS, carried, MPI_STATUSES_IGNORE);
    MPI_Finalize();
    return 0;
}
