#include "probe/mpi/call_table.h"

const struct rw_mpi_call rw_mpi_calls[RW_MPI_CALL_COUNT] = {
#define CALL RW_MPI_ROW
#include "probe/mpi/calls.def"
};
