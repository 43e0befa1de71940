/* HEALTHY, MPICH: asks for errors to be returned on one communicator, and gets one. A question about the same
 * datatype would raise its error elsewhere, and abort. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int word = 0;
    MPI_Comm comm;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    printf("failed: %d\n", MPI_Send(&word, 1, (MPI_Datatype)MPI_SUM, 0, 0, comm) != MPI_SUCCESS);
    return MPI_Finalize();
}
