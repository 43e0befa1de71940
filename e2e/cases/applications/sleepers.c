/* Ranks that sleep outside MPI, in the way that the argument names. Those that begin with ok_ end by
 * themselves. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum {
    HEALTHY_S = 3
};

static void *compute(void *unused)
{
    for (time_t end = time(NULL) + HEALTHY_S; time(NULL) < end;)
        continue;
    return unused;
}

static void read_from(const char *command)
{
    FILE *output = popen(command, "r");
    while (fgetc(output) != EOF)
        continue;
    pclose(output);
}

/* Rank 0 keeps the lock while it waits for the others. */
static void share_lock(int rank)
{
    int fd = open("results.lock", O_CREAT | O_RDWR, 0600);
    if (rank == 0)
        flock(fd, LOCK_EX);
    MPI_Barrier(MPI_COMM_WORLD);
    flock(fd, LOCK_EX);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    pthread_t worker;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "held_lock") == 0)
        share_lock(rank);
    if (strcmp(argv[1], "stuck_child") == 0)
        read_from("mkfifo feed.$$ && exec cat feed.$$");
    if (strcmp(argv[1], "ok_timed_sleep") == 0)
        sleep(HEALTHY_S);
    if (strcmp(argv[1], "ok_sleeping_child") == 0)
        read_from("sleep 3");
    if (strcmp(argv[1], "ok_worker_thread") == 0 && pthread_create(&worker, NULL, compute, NULL) == 0)
        pthread_join(worker, NULL);
    return MPI_Finalize();
}
