/* HEALTHY, 2 ranks: an error handler jumps out of a receive, so each rank computes for 3 s in a call that
 * never returns. */
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

static jmp_buf recovery;

static void escape(MPI_Comm *comm, int *code, ...)
{
    longjmp(recovery, 1);
}

int main(int argc, char **argv)
{
    static int me;
    static int word;
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_create_errhandler(escape, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(recovery))
        MPI_Recv(&word, -1, MPI_INT, 1 - me, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sleep(3);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
