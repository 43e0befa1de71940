/*
 * Preloaded, it makes stock Open MPI a library that loses messages: in an MPI_Alltoall of more than
 * LOSES_ABOVE bytes, the ranks of the host LOSES_ON never hand their data to the kernel. It takes a job of
 * LOSES_FROM_RANKS ranks or more that does not connect up front. With LOSES_BY_TURNS, a file that counts the
 * jobs, only every other job has the fault.
 *
 * With or without the fault, ranks that wait sleep.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

typedef int alltoall(const void *, int, void *, void *, int, void *, void *);

static bool has_fault;
static __thread bool is_losing;

static int setting(const char *name)
{
    const char *text = getenv(name);
    return text ? atoi(text) : 0;
}

static bool is_its_turn(void)
{
    const char *file = getenv("LOSES_BY_TURNS");
    if (!file)
        return true;
    int counter = open(file, O_WRONLY | O_APPEND | O_CREAT, 0600);
    bool is_odd = write(counter, ".", 1) == 1 && lseek(counter, 0, SEEK_CUR) % 2 == 1;
    close(counter);
    return is_odd;
}

int MPI_Init(int *count, char ***words)
{
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    const char *faulty = getenv("LOSES_ON");
    has_fault = faulty && strcmp(host, faulty) == 0 &&
                setting("OMPI_COMM_WORLD_SIZE") >= setting("LOSES_FROM_RANKS") &&
                !setting("OMPI_MCA_mpi_preconnect_all") && is_its_turn();
    return ((int (*)(int *, char ***))dlsym(RTLD_NEXT, "PMPI_Init"))(count, words);
}

int MPI_Alltoall(const void *outgoing, int count, void *type, void *incoming, int room, void *incoming_type,
                 void *comm)
{
    is_losing = has_fault && count > setting("LOSES_ABOVE");
    alltoall *real = (alltoall *)dlsym(RTLD_NEXT, "PMPI_Alltoall");
    return real(outgoing, count, type, incoming, room, incoming_type, comm);
}

ssize_t writev(int socket, const struct iovec *parts, int count)
{
    if (!is_losing)
        return ((ssize_t(*)(int, const struct iovec *, int))dlsym(RTLD_NEXT, "writev"))(socket, parts, count);
    size_t bytes = 0;
    for (int index = 0; index < count; index++)
        bytes += parts[index].iov_len;
    return (ssize_t)bytes;
}

int sched_yield(void)
{
    return usleep(1000);
}
