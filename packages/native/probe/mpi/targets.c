#include "probe/mpi/targets.h"

#include <string.h>

struct rw_mpi_target rw_mpi_targets[RW_MPI_CALL_COUNT];

void rw_mpi_targets_reset(void)
{
    memset(rw_mpi_targets, 0, sizeof rw_mpi_targets);
}

void rw_mpi_targets_guard(rw_stub_handler *guard)
{
    for (size_t call = 0; call < RW_MPI_CALL_COUNT; call++) {
        struct rw_mpi_target *target = &rw_mpi_targets[call];
        void *stub = target->function ? rw_stub_to_handler(target->function, guard, target->arity) : NULL;
        if (stub)
            __atomic_store_n(&target->function, stub, __ATOMIC_RELEASE);
    }
}
