/*
 * HEALTHY, any size. Each round makes a million requests and ten thousand communicators, forks, and prints a
 * great deal. It does one round, or with an argument goes on until the file `stop` exists.
 */
#include <mpi.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REQUESTS = 1000000,
    AT_ONCE = 500,
    COMMUNICATORS = 10000,
    HELD = 1250,
};

static long exchange(int me, int size)
{
    static MPI_Request requests[AT_ONCE];
    static int words[AT_ONCE];
    long sum = 0;
    for (int made = 0; made < REQUESTS; made += AT_ONCE) {
        for (int index = 0; index < AT_ONCE; index += 2) {
            int tag = (made + index) % 32000;
            words[index + 1] = tag;
            MPI_Irecv(&words[index], 1, MPI_INT, (me + size - 1) % size, tag, MPI_COMM_WORLD,
                      &requests[index]);
            MPI_Isend(&words[index + 1], 1, MPI_INT, (me + 1) % size, tag, MPI_COMM_WORLD,
                      &requests[index + 1]);
        }
        MPI_Waitall(AT_ONCE, requests, MPI_STATUSES_IGNORE);
        for (int index = 0; index < AT_ONCE; index += 2)
            sum += words[index];
        printf("rank %d has made %d requests, and goes on about it at some length\n", me, made + AT_ONCE);
    }
    return sum;
}

/* More at once than the probe's table holds. Most are the rank's alone, which is quick on a crowded machine.
 */
static void duplicate(void)
{
    static MPI_Comm held[HELD];
    for (int made = 0; made < COMMUNICATORS; made += HELD) {
        for (int index = 0; index < HELD; index++)
            MPI_Comm_dup(index % 50 == 0 ? MPI_COMM_WORLD : MPI_COMM_SELF, &held[index]);
        for (int index = 0; index < HELD; index++)
            MPI_Comm_free(&held[index]);
    }
}

int main(int count, char **words)
{
    int me;
    int size;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int stop = 0; !stop;) {
        long sum = exchange(me, size);
        duplicate();
        fflush(stdout);
        if (fork() == 0)
            _exit(0);
        wait(NULL);
        fprintf(stderr, "sum %ld\n", sum);
        stop = count == 1 || access("stop", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
