/* The rows of calls.def. They name every handler, so no handler may use this table. */
#ifndef RW_PROBE_MPI_CALL_TABLE_H
#define RW_PROBE_MPI_CALL_TABLE_H

#include "probe/mpi/handlers.h"

/* The table's initialiser. A file that has a copy of its own lets the compiler read the rows. */
#define RW_MPI_ROW(Name, argument_count, function, ...) \
    {.handler = (function), .id = RW_MPI_##Name, .arity = (argument_count), __VA_ARGS__},

extern const struct rw_mpi_call rw_mpi_calls[RW_MPI_CALL_COUNT];

#endif
