/* 2 ranks, MPI 4: never calls MPI_Init. Rank 0 sends one message on each of two communicators. With HANG set,
 * both then receive. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comms[2];
    int rank;
    int word = 0;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "sessions", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comms[0]);
    MPI_Group_free(&group);
    MPI_Comm_rank(comms[0], &rank);
    MPI_Comm_split(comms[0], 0, -rank, &comms[1]);
    for (int index = 0; index < 2; index++) {
        if (rank == 0)
            MPI_Send(&word, 1, MPI_INT, 1 - index, 0, comms[index]);
        else
            MPI_Recv(&word, 1, MPI_INT, index, 0, comms[index], MPI_STATUS_IGNORE);
    }
    if (getenv("HANG"))
        MPI_Recv(&word, 1, MPI_INT, 1 - rank, 7, comms[0], MPI_STATUS_IGNORE);
    MPI_Barrier(comms[0]);
    MPI_Comm_free(&comms[1]);
    MPI_Comm_free(&comms[0]);
    printf("rank %d done\n", rank);
    return MPI_Session_finalize(&session);
}
