/* A library that has MPI's names but none of the known ABIs, or with PROGRAM defined a program that uses it.
 */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Send(void *buffer, int count, int type, int peer, int tag, int comm);
int MPI_Finalize(void);

#ifdef PROGRAM
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    printf("sum %d\n", MPI_Send(NULL, 1, 2, 3, 4, 5));
    return MPI_Finalize();
}
#else
int MPI_Init(int *argc, char ***argv)
{
    return 0;
}

int MPI_Send(void *buffer, int count, int type, int peer, int tag, int comm)
{
    return count + type + peer + tag + comm;
}

int MPI_Finalize(void)
{
    return 0;
}
#endif
