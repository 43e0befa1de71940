#ifndef RW_PROBE_PRELOAD_PRELOAD_H
#define RW_PROBE_PRELOAD_PRELOAD_H

#include "probe/stages.h"

#include <limits.h>
#include <string.h>

#define RW_PRELOAD_VARIABLE "LD_PRELOAD="

/* The first stage as LD_PRELOAD named it when the process started. Empty where it is not to act. */
extern char rw_preload_entry[PATH_MAX];

/* Tells the run's agent, if it can, that the second stage did not load. `reason` may be NULL. */
void rw_note_load_failure(const char *reason);

/* The index of the entry that starts with `name`, or -1. A shell has a getenv of its own. */
static inline int rw_find_variable(char *const *environment, const char *name)
{
    for (int index = 0; environment && environment[index]; index++) {
        if (strncmp(environment[index], name, strlen(name)) == 0)
            return index;
    }
    return -1;
}

static inline const char *rw_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
