/*
 * HEALTHY, 2 ranks: hundreds of open requests of every kind, completed by every kind of wait, in a seeded
 * order. The argument is how many threads do so at once, each on a communicator of its own. Rank 0 prints
 * what it sent.
 */
#define _GNU_SOURCE
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 4,
    ROUNDS = 24,
    MAX_MESSAGES = 300,
    TAGS = 5,
    WAYS_TO_WAIT = 8,
};

struct worker {
    MPI_Comm comm;
    /* The same on both ranks, so that they plan alike. */
    unsigned seed;
    long sent;
    MPI_Request requests[2 * MAX_MESSAGES];
    MPI_Request persistent[2 * MAX_MESSAGES];
    MPI_Status statuses[2 * MAX_MESSAGES];
    int indices[2 * MAX_MESSAGES];
    double inbox[MAX_MESSAGES];
};

static int peer;

static int roll(struct worker *worker, int sides)
{
    return rand_r(&worker->seed) % sides;
}

/* Sends go in the order of the receives, so a wildcard takes the message that was meant for it. */
static int post(struct worker *worker, int messages, int is_plain)
{
    static const double word = 1;
    int persistent_count = 0;
    for (int index = 0; index < messages; index++) {
        MPI_Request *receive = &worker->requests[index];
        MPI_Request *send = &worker->requests[messages + index];
        MPI_Datatype type = roll(worker, 3) ? MPI_DOUBLE : MPI_INT;
        int tag = roll(worker, TAGS);
        int kind = is_plain ? 0 : roll(worker, 8);
        if (kind == 7) {
            MPI_Recv_init(&worker->inbox[index], 1, type, peer, tag, worker->comm, receive);
            MPI_Send_init(&word, 1, type, peer, tag, worker->comm, send);
            MPI_Start(receive);
            MPI_Start(send);
            worker->persistent[persistent_count++] = *receive;
            worker->persistent[persistent_count++] = *send;
            continue;
        }
        MPI_Irecv(&worker->inbox[index], 1, type, kind == 5 ? MPI_ANY_SOURCE : peer,
                  kind == 6 ? MPI_ANY_TAG : tag, worker->comm, receive);
        (roll(worker, 2) ? MPI_Isend : MPI_Issend)(&word, 1, type, peer, tag, worker->comm, send);
    }
    worker->sent += messages;
    return persistent_count;
}

static void complete(struct worker *worker, MPI_Request *requests, int count, int way)
{
    int wants_status = roll(worker, 2);
    MPI_Status *status = wants_status ? worker->statuses : MPI_STATUS_IGNORE;
    MPI_Status *statuses = wants_status ? worker->statuses : MPI_STATUSES_IGNORE;
    int flag = 0;
    int done = 0;
    if (way == 0)
        MPI_Waitall(count, requests, statuses);
    while (way == 1 && done != MPI_UNDEFINED)
        MPI_Waitany(count, requests, &done, status);
    while (way == 2 && done != MPI_UNDEFINED)
        MPI_Waitsome(count, requests, &done, worker->indices, statuses);
    while (way == 3 && !flag)
        MPI_Testall(count, requests, &flag, statuses);
    while (way == 4 && !(flag && done == MPI_UNDEFINED))
        MPI_Testany(count, requests, &done, &flag, status);
    while (way == 5 && done != MPI_UNDEFINED)
        MPI_Testsome(count, requests, &done, worker->indices, statuses);
    for (int index = 0; way == 6 && index < count; index++)
        MPI_Wait(&requests[index], status);
    for (int index = 0; way == 7 && index < count; index += flag)
        MPI_Test(&requests[index], &flag, status);
}

static void *work(void *context)
{
    struct worker *worker = context;
    for (int round = 0; round < ROUNDS; round++) {
        int messages = 1 + roll(worker, MAX_MESSAGES);
        int persistent_count = post(worker, messages, round % 2);
        for (int first = 0, count = 0; first < 2 * messages; first += count) {
            count = roll(worker, 2) ? 1 : 1 + roll(worker, 2 * messages - first);
            complete(worker, worker->requests + first, count, roll(worker, WAYS_TO_WAIT));
        }
        while (persistent_count > 0)
            MPI_Request_free(&worker->persistent[--persistent_count]);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct worker workers[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    int level;
    int rank;
    long sent = 0;
    MPI_Init_thread(&argc, &argv, count > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peer = 1 - rank;
    for (int index = 0; index < count; index++) {
        workers[index].seed = 1 + (unsigned)index;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[index].comm);
    }
    for (int index = 0; index < count; index++)
        pthread_create(&threads[index], NULL, work, &workers[index]);
    for (int index = 0; index < count; index++) {
        pthread_join(threads[index], NULL);
        sent += workers[index].sent;
    }
    if (rank == 0)
        printf("sent %ld\n", sent);
    return MPI_Finalize();
}
