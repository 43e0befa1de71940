/* Finds MPI among the loaded objects, and puts the probe in front of each of its functions that needs it. */
#ifndef RW_PROBE_MPI_WRAP_H
#define RW_PROBE_MPI_WRAP_H

#include <stdbool.h>

/* Returns whether this process has a segment, and a library that the probe knows. */
bool rw_mpi_wrap(bool is_starting);

#endif
