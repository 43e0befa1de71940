/* The C entry points. PMPI_ names are wrapped too, because some Fortran bindings call only those. */
#include "probe/mpi/intercept.h"
#include "probe/symbols.h"

#define ENTRY(exported, Name, arity, is_large)                                                        \
    RW_EXPORT int exported(RW_LIST(arity, RW_PARAMETER))                                              \
    {                                                                                                 \
        static struct rw_mpi_entry entry = {#exported, &rw_mpi_calls[RW_MPI_##Name], is_large, NULL}; \
        rw_word arguments[] = {0, RW_LIST(arity, RW_ARGUMENT)};                                       \
        return rw_mpi_intercept(&entry, arguments, __builtin_return_address(0));                      \
    }

#define C_CALL(Name, arity, ...) ENTRY(MPI_##Name, Name, arity, false) ENTRY(PMPI_##Name, Name, arity, false)
#define LARGE(Name, arity) ENTRY(MPI_##Name##_c, Name, arity, true) ENTRY(PMPI_##Name##_c, Name, arity, true)
#define EXTENSION(Name, arity) ENTRY(MPIX_##Name, Name, arity, false) ENTRY(PMPIX_##Name, Name, arity, false)
#define FORTRAN(...)
#include "probe/mpi/calls.def"
