#ifndef RW_PROBE_PRELOAD_PRELOAD_H
#define RW_PROBE_PRELOAD_PRELOAD_H

#include "probe/stages.h"

#include <limits.h>

/* The first stage as LD_PRELOAD named it when the process started. Empty where it is not to act. */
extern char rw_preload_entry[PATH_MAX];

#endif
