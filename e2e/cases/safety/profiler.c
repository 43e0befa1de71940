/* A profiling tool that counts calls. It reaches the library by PMPI_ names, and for MPI_Recv by RTLD_NEXT.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int starts;
static int sends;
static int receives;
static int others;

int MPI_Init(int *argc, char ***argv)
{
    starts++;
    return PMPI_Init(argc, argv);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buffer, count, type, to, tag, comm);
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    __typeof__(MPI_Recv) *next = dlsym(RTLD_NEXT, "MPI_Recv");
    receives++;
    return next(buffer, count, type, from, tag, comm, status);
}

/* The probe asks this too, and the tool must not see that. */
int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
    others++;
    return PMPI_Comm_rank(comm, rank);
}

int MPI_Finalize(void)
{
    int all_sends;
    PMPI_Allreduce(&sends, &all_sends, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("profile: %d start, %d of %d sends, %d receives, %d other\n", starts, sends, all_sends, receives,
           others);
    return PMPI_Finalize();
}
