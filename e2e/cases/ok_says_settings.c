/* HEALTHY, any size: each rank prints its number, the variables A, B and LD_PRELOAD, and its arguments. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

int main(int argc, char **argv)
{
    int me;
    char line[4096];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    int length = snprintf(line, 1024, "%d|%s|%s|%s", me, setting("A"), setting("B"), setting("LD_PRELOAD"));
    for (int index = 1; index < argc && length < 3072; index++)
        length += snprintf(line + length, 1024, "|%s", argv[index]);
    /* In one piece, so that ranks' lines do not mix. */
    line[length++] = '\n';
    fwrite(line, 1, (size_t)length, stdout);
    fflush(stdout);
    MPI_Finalize();
    return 0;
}
