/* What the launcher's environment says of this process, before MPI can be asked. */
#ifndef RW_PROBE_PLACE_H
#define RW_PROBE_PLACE_H

#include <stdint.h>

struct rw_place {
    int32_t rank;
    /* 0 for a process that no known launcher started. */
    int32_t size;
    /* The same for all of a job's ranks, and different for another job's. */
    char world[96];
    /* MPICH's connection to its launcher, or 0. */
    int pmi_fd;
};

struct rw_place rw_place_identify(void);

#endif
