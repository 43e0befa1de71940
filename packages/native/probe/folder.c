#include "probe/folder.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A job does not wait for its agents, so a rank may be first. It makes the folder only where an agent is on
 * its way or stands by, since nobody else would ever remove it. */
static void make_folder(const char *directory, const char *name, const char *host)
{
    const char *agents = getenv("RANKWATCH_AGENTS");
    bool is_agent_coming = agents && strcmp(agents, "coming") == 0;
    if (is_agent_coming)
        mkdir(directory, 0700);
    int parent = open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (parent < 0)
        return;

    char marker[NAME_MAX];
    snprintf(marker, sizeof marker, "standing@%s", host);
    struct stat found;
    bool is_private = fstat(parent, &found) == 0 && found.st_uid == getuid() && (found.st_mode & 022) == 0;
    if (is_private && (is_agent_coming || faccessat(parent, marker, F_OK, 0) == 0))
        mkdirat(parent, name, 0700);
    close(parent);
}

bool rw_folder_find(const char *directory, char *name, size_t name_bytes)
{
    const char *run = getenv("RANKWATCH_RUN");
    char host[HOST_NAME_MAX + 1] = "";
    if (!run || gethostname(host, sizeof host - 1) != 0)
        return false;
    int length = snprintf(name, name_bytes, "%s@%s", run, host);
    if (length < 0 || (size_t)length >= name_bytes)
        return false;
    make_folder(directory, name, host);
    return true;
}

/* The lease starts with the agent's PID namespace and its pid. */
void rw_folder_allow_ptrace(const char *directory, const char *name)
{
    char path[PATH_MAX];
    char lease[64] = "";
    struct stat namespace;
    snprintf(path, sizeof path, "%s/%s/lease", directory, name);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return;
    bool is_read = read(fd, lease, sizeof lease - 1) > 0;
    close(fd);
    char *pid;
    if (is_read && stat("/proc/self/ns/pid", &namespace) == 0 &&
        strtoull(lease, &pid, 10) == namespace.st_ino)
        prctl(PR_SET_PTRACER, strtoul(pid, NULL, 10));
}
