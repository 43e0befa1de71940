/* A serial program that uses MPI only if it is linked. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));

int main(void)
{
    if (MPI_Init)
        MPI_Init(NULL, NULL);
    puts(MPI_Init ? "MPI" : "no MPI");
    return 0;
}
