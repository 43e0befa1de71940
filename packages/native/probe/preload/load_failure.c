/*
 * The note is a symbolic link in the run's folder, whose target is the reason. Making one takes no
 * descriptor, is past no limit on the size of files, and succeeds once a host. The agent's coverage.ts is the
 * other side.
 */
#include "probe/preload/load_failure.h"

#include "probe/preload/environment.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

void rw_note_load_failure(const char *reason)
{
    static struct utsname system;
    static char path[PATH_MAX];
    const char *parts[] = {rw_variable_value("RANKWATCH_DIR="),
                           "/",
                           rw_variable_value("RANKWATCH_RUN="),
                           "@",
                           system.nodename,
                           "/load-failure"};
    size_t used = 0;
    if (syscall(SYS_uname, &system) != 0)
        return;
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++) {
        if (!parts[index] || used + strlen(parts[index]) >= sizeof path)
            return;
        memcpy(path + used, parts[index], strlen(parts[index]) + 1);
        used += strlen(parts[index]);
    }
    syscall(SYS_symlinkat, reason ? reason : "the loader gave no reason", AT_FDCWD, path);
}
