/* Reads an environment without getenv, of which a shell has its own. */
#ifndef RW_PROBE_PRELOAD_ENVIRONMENT_H
#define RW_PROBE_PRELOAD_ENVIRONMENT_H

#include <string.h>
#include <unistd.h>

#define RW_PRELOAD_VARIABLE "LD_PRELOAD="

/* The index of the entry that starts with `name`, or -1. */
static inline int rw_find_variable(char *const *environment, const char *name)
{
    for (int index = 0; environment && environment[index]; index++) {
        if (strncmp(environment[index], name, strlen(name)) == 0)
            return index;
    }
    return -1;
}

/* `prefix` is the name and its equals sign. NULL where this process has no such variable. */
static inline const char *rw_variable_value(const char *prefix)
{
    int index = rw_find_variable(environ, prefix);
    return index < 0 ? NULL : environ[index] + strlen(prefix);
}

static inline const char *rw_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
