/*
 * HEALTHY, 2 ranks: a 4-byte MPI_Send returns at once, but a slow checkpoint handler with no MPI in it lands
 * inside it on rank 0. A batch system's signal lands there by chance. Here it is the fault of the library's
 * first read of the message, so it always does.
 */
#include "hold.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

static int *message;

static void checkpoint(int signal_number)
{
    compute_while_held();
    mprotect(message, sizeof *message, PROT_READ);
}

int main(int argc, char **argv)
{
    int rank;
    int word = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        message = mmap(NULL, sizeof *message, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = checkpoint, .sa_flags = SA_RESETHAND}, NULL);
        MPI_Send(message, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
    }
    MPI_Bcast(&word, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Recv(&word, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("rank %d done\n", rank);
    return MPI_Finalize();
}
