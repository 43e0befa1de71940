/* The ranks that this process numbers its peers among. lifecycle.c sets it. */
#ifndef RW_PROBE_MPI_WORLD_H
#define RW_PROBE_MPI_WORLD_H

#include "probe/arity.h"

#include <stdbool.h>

extern struct rw_mpi_world {
    int32_t rank;
    int32_t size;
    /* The group of the session that is followed, or 0 for MPI_COMM_WORLD's. */
    rw_word group;
    /* Groups of different sessions may not be compared, and nothing tells whose a group is. */
    bool has_several_sessions;
} rw_mpi_world;

#endif
