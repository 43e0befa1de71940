#include "probe/mpi/call.h"

int rw_mpi_forward(const struct rw_mpi_invocation *invocation)
{
    return rw_mpi_forward_inline(invocation);
}
