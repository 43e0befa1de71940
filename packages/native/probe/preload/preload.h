#ifndef RW_PROBE_PRELOAD_PRELOAD_H
#define RW_PROBE_PRELOAD_PRELOAD_H

#include "probe/stages.h"

#include <limits.h>
#include <string.h>

#define RW_PRELOAD_VARIABLE "LD_PRELOAD="

/* The first stage as LD_PRELOAD named it when the process started. Empty where it is not to act. */
extern char rw_preload_entry[PATH_MAX];

static inline const char *rw_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
