#include "probe/process.h"

#include "probe/farewell.h"
#include "probe/folder.h"
#include "probe/place.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

struct rw_segment *rw_process_segment;

/* The child of a fork is not the rank, and must not write as if it were. */
static void forget_segment(void)
{
    rw_process_segment = NULL;
}

static void create_segment(void)
{
    const char *directory = getenv("RANKWATCH_DIR");
    char run[NAME_MAX];
    if (!directory || !rw_folder_find(directory, run, sizeof run) ||
        pthread_atfork(NULL, NULL, forget_segment) != 0)
        return;

    struct rw_place place = rw_place_identify();
    struct rw_segment_options options = {
        .directory = directory,
        .run = run,
        .world = place.world,
        .rank = place.rank,
        .size = place.size,
        .launcher_fd = place.pmi_fd,
    };
    rw_process_segment = rw_segment_create(&options);
    rw_farewell_prepare(place.pmi_fd);
    rw_folder_admit_agent(directory, run);
}

struct rw_segment *rw_process_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, create_segment);
    errno = saved_errno;
    return rw_process_segment;
}

/* At load, so that a rank that never reaches MPI_Init is seen. Shells and launchers have no MPI, and get no
 * segment. */
__attribute__((constructor)) static void attach_if_linked_to_mpi(void)
{
    if (dlsym(RTLD_NEXT, "PMPI_Init"))
        rw_process_attach();
    else
        dlerror();
}

int rw_process_list_threads(int32_t *tids, int capacity)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return -1;
    int count = 0;
    for (const struct dirent *task = readdir(tasks); task; task = readdir(tasks)) {
        int32_t tid = (int32_t)strtol(task->d_name, NULL, 10);
        if (tid > 0 && count++ < capacity)
            tids[count - 1] = tid;
    }
    closedir(tasks);
    return count;
}
