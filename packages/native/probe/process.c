#include "probe/process.h"

#include <dirent.h>
#include <stdlib.h>

struct rw_segment *rw_process_segment;

struct rw_launch_info rw_process_launch_info;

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
