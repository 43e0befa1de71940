/* The C entry points. PMPI_ names are wrapped too, because some Fortran bindings call only those. */
#include "probe/mpi/intercept.h"
#include "probe/symbols.h"

/*
 * Each of these gets a copy of its handler, in which the compiler knows the call's row and so leaves out all
 * that the call does not need. The Makefile puts the handlers' source in front of this file.
 */
#define IS_FREQUENT(id)                                                                               \
    ((id) == RW_MPI_Send || (id) == RW_MPI_Recv || (id) == RW_MPI_Sendrecv || (id) == RW_MPI_Isend || \
     (id) == RW_MPI_Irecv || (id) == RW_MPI_Wait || (id) == RW_MPI_Waitall || (id) == RW_MPI_Test ||  \
     (id) == RW_MPI_Testany || (id) == RW_MPI_Iprobe)

#define ENTRY(exported, Name, arity, is_large, shortcut)                                              \
    RW_EXPORT __attribute__((flatten)) int exported(RW_LIST(arity, RW_PARAMETER))                     \
    {                                                                                                 \
        static struct rw_mpi_entry entry = {#exported, &rw_mpi_calls[RW_MPI_##Name], is_large, NULL}; \
        shortcut rw_word arguments[] = {0, RW_LIST(arity, RW_ARGUMENT)};                              \
        return rw_mpi_intercept(&entry, arguments, __builtin_return_address(0));                      \
    }

#define SHORTCUT(Name, arity, handler)                                                         \
    if (IS_FREQUENT(RW_MPI_##Name) && rw_mpi_is_routine(&entry)) {                             \
        rw_word words[] = {0, RW_LIST(arity, RW_ARGUMENT)};                                    \
        const struct rw_writer writer = rw_thread_writer;                                      \
        struct rw_mpi_invocation invocation = {.call = &rw_mpi_calls[RW_MPI_##Name],           \
                                               .arguments = words,                             \
                                               .function = entry.function,                     \
                                               .site = (uintptr_t)__builtin_return_address(0), \
                                               .writer = &writer};                             \
        rw_mpi_enter(&invocation);                                                             \
        int result = handler(&invocation);                                                     \
        rw_mpi_outer.call = NULL;                                                              \
        return result;                                                                         \
    }

#define C_CALL(Name, arity, handler, ...)                                 \
    ENTRY(MPI_##Name, Name, arity, false, SHORTCUT(Name, arity, handler)) \
    ENTRY(PMPI_##Name, Name, arity, false, SHORTCUT(Name, arity, handler))
#define LARGE(Name, arity) \
    ENTRY(MPI_##Name##_c, Name, arity, true, ) ENTRY(PMPI_##Name##_c, Name, arity, true, )
#define EXTENSION(Name, arity) \
    ENTRY(MPIX_##Name, Name, arity, false, ) ENTRY(PMPIX_##Name, Name, arity, false, )
#define FORTRAN(...)
#include "probe/mpi/calls.def"
