/* GOES ON, 2 ranks, MPI_THREAD_MULTIPLE: after one exchange, each rank's worker waits for a message of the
 * other's. The main threads go on until the file that the argument names exists, and then end every wait.
 *
 * Beside that, and healthy: a listener on each rank that waits for its shutdown message. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

enum {
    WORK,
    HALO,
    SHUTDOWN
};

static int peer;

static void *work(void *unused)
{
    int mine = 0, theirs;
    MPI_Sendrecv(&mine, 1, MPI_INT, peer, WORK, &theirs, 1, MPI_INT, peer, WORK, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Recv(&theirs, 1, MPI_INT, peer, WORK, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void *listen_for_shutdown(void *unused)
{
    MPI_Recv(NULL, 0, MPI_INT, peer, SHUTDOWN, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

int main(int argc, char **argv)
{
    int level, rank, stops = 0, peer_stops = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peer = 1 - rank;
    pthread_t worker, listener;
    pthread_create(&worker, NULL, work, NULL);
    pthread_create(&listener, NULL, listen_for_shutdown, NULL);
    while (!stops && !peer_stops) {
        usleep(10000);
        stops = access(argv[1], F_OK) == 0;
        MPI_Sendrecv(&stops, 1, MPI_INT, peer, HALO, &peer_stops, 1, MPI_INT, peer, HALO, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    MPI_Send(&stops, 1, MPI_INT, peer, WORK, MPI_COMM_WORLD);
    MPI_Send(NULL, 0, MPI_INT, peer, SHUTDOWN, MPI_COMM_WORLD);
    pthread_join(worker, NULL);
    pthread_join(listener, NULL);
    MPI_Finalize();
}
