/* What the launcher's environment says of this process, before MPI can be asked. */
#ifndef RW_PROBE_LAUNCHER_H
#define RW_PROBE_LAUNCHER_H

#include <stdint.h>

struct rw_launch {
    int32_t rank;
    /* 0 for a process that no known launcher started. */
    int32_t size;
    /* The same for all of a job's ranks on this host, and different for another job's. */
    char world[96];
};

struct rw_launch rw_launcher_identify(void);

#endif
