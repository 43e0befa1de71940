/*
 * 2 ranks that start other processes, and then exchange one message. With HANG set, both receive instead.
 * usage: children during|fork-first|exec-first
 * `during` starts children of each kind, among them this program, which has MPI loaded and the rank's
 * variables.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int status_of(pid_t child)
{
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void start_children(const char *self)
{
    char line[4096] = "";
    pid_t child = fork();
    if (child == 0)
        _exit(MPI_Wtime() >= 0 ? 5 : 0);
    printf("fork: %d\n", status_of(child));
    snprintf(line, sizeof line, "%s leave", self);
    printf("system: %d\n", WEXITSTATUS(system(line)));
    FILE *pipe = popen("echo hello", "r");
    printf("popen: %s", fgets(line, sizeof line, pipe));
    pclose(pipe);
}

int main(int argc, char **argv)
{
    int rank;
    int word = 0;
    if (strcmp(argv[1], "leave") == 0)
        return 6;
    if (strcmp(argv[1], "exec-first") == 0)
        execl(argv[0], argv[0], "again", NULL);
    pid_t worker = strcmp(argv[1], "fork-first") == 0 ? fork() : 0;
    if (worker > 0)
        return status_of(worker);

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "during") == 0)
        start_children(argv[0]);
    if (rank == 0 && !getenv("HANG"))
        MPI_Send(&word, 1, MPI_INT, 1, 7, MPI_COMM_WORLD);
    else
        MPI_Recv(&word, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("rank %d done\n", rank);
    return MPI_Finalize();
}
