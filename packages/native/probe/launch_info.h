/* What the launcher's environment says of this process, before MPI can be asked. */
#ifndef RW_PROBE_LAUNCH_INFO_H
#define RW_PROBE_LAUNCH_INFO_H

#include <stdbool.h>
#include <stdint.h>

struct rw_launch_info {
    int32_t rank;
    /* 0 for a process that no known launcher started. */
    int32_t size;
    /* The same for all of a job's ranks. */
    char world[96];
    /* No other job's ranks have that name, provided that MPI confirms the rank and the size. */
    bool is_world_unique;
    /* MPI_Comm_spawn started it. */
    bool is_spawned;
    /* MPICH's connection to its launcher, or 0. */
    int pmi_fd;
};

void rw_launch_info_read(struct rw_launch_info *launch);

#endif
