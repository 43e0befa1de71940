/* Two ranks or more: four threads of rank 1 send at once to rank 0, which it has not spoken to before. */
#include <mpi.h>
#include <pthread.h>

enum {
    THREADS = 4,
};

static void *send_one(void *tag)
{
    MPI_Send(tag, 1, MPI_INT, 0, *(int *)tag, MPI_COMM_WORLD);
    return NULL;
}

int main(int argc, char **argv)
{
    int me;
    int provided;
    int tags[THREADS];
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    for (int index = 0; index < THREADS; index++) {
        tags[index] = index;
        if (me == 1)
            pthread_create(&threads[index], NULL, send_one, &tags[index]);
        else if (me == 0)
            MPI_Recv(&tags[index], 1, MPI_INT, 1, index, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (int index = 0; me == 1 && index < THREADS; index++)
        pthread_join(threads[index], NULL);
    MPI_Finalize();
    return 0;
}
