#include "host/segment_check.h"

#include "telemetry/handover.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MEMFD_NAME "/memfd:rankwatch-rank*" RW_SEGMENT_ENDING " (deleted)"
#define FILE_NAME "/*/run-*@*/*-pid*-rank*" RW_SEGMENT_ENDING

enum {
    /* Room for later versions. This one's has 2 MiB. */
    MAX_SEGMENT_BYTES = 16 << 20,
    SIZE_SEALS = F_SEAL_SHRINK | F_SEAL_GROW,
};

bool rw_is_segment_name(const char *link)
{
    return fnmatch(MEMFD_NAME, link, 0) == 0 || fnmatch(FILE_NAME, link, 0) == 0;
}

bool rw_is_segment_of(int fd, uid_t uid)
{
    char path[32];
    char link[PATH_MAX] = "";
    struct stat file;
    /* This comes first: it fails for a file that is not in memory, without asking its file system. */
    int seals = fcntl(fd, F_GET_SEALS);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (seals < 0 || fstat(fd, &file) != 0 || readlink(path, link, sizeof link - 1) < 0)
        return false;
    return S_ISREG(file.st_mode) && file.st_uid == uid && file.st_size <= MAX_SEGMENT_BYTES &&
           rw_is_segment_name(link) && ((seals & SIZE_SEALS) == SIZE_SEALS || file.st_nlink > 0);
}
