#include "probe/process.h"

#include "probe/farewell.h"
#include "probe/folder.h"
#include "probe/stubs.h"
#include "probe/thread.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

struct rw_segment *rw_process_segment;

struct rw_place rw_process_place;

/* The child of a fork is not the rank, and must not write as if it were. */
static void forget_segment(void)
{
    static uint32_t ignored_mark;
    rw_process_segment = NULL;
    rw_stub_mark_target = &ignored_mark;
    rw_thread_forget_slot();
}

static void create_segment(void)
{
    const char *directory = getenv("RANKWATCH_DIR");
    char run[NAME_MAX];
    if (!directory || !rw_folder_find(directory, run, sizeof run) ||
        pthread_atfork(NULL, NULL, forget_segment) != 0)
        return;

    const struct rw_place *place = &rw_process_place;
    rw_place_identify(&rw_process_place);
    struct rw_segment_options options = {
        .directory = directory,
        .run = run,
        .world = place->world,
        .rank = place->rank,
        .size = place->size,
        .launcher_fd = place->pmi_fd,
    };
    rw_process_segment = rw_segment_create(&options);
    if (rw_process_segment)
        rw_stub_mark_target = &rw_process_segment->header.untracked_call;
    rw_farewell_prepare(place->pmi_fd);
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

void rw_process_leave_unwatched(const char *reason)
{
    struct rw_header *header = rw_process_segment ? &rw_process_segment->header : NULL;
    if (header && !header->unwatched[0])
        rw_copy_text(header->unwatched, sizeof header->unwatched, reason);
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
