/*
 * The Fortran entry points of mpif.h, `use mpi` and `use mpi_f08`. They only note the caller's address: the
 * call is recorded when the binding makes it in C, where the return address would point into the binding.
 */
#include "probe/mpi/intercept.h"
#include "probe/symbols.h"

__attribute__((noinline)) static void *enter(void **cache, const char *symbol, void *return_address)
{
    void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (!function) {
        function = rw_symbol_next(symbol);
        if (!function)
            rw_symbol_missing(symbol);
        __atomic_store_n(cache, function, __ATOMIC_RELAXED);
    }
    rw_mpi_fortran_site = return_address;
    return function;
}

#define ENTRY(exported, count)                                                      \
    RW_EXPORT void exported(RW_LIST(count, RW_PARAMETER))                           \
    {                                                                               \
        static void *cache;                                                         \
        void *function = enter(&cache, #exported, __builtin_return_address(0));     \
        ((void (*)(RW_LIST(count, RW_WORD)))function)(RW_LIST(count, RW_ARGUMENT)); \
    }

/* Each takes the C arguments and an error code. */
#define FORTRAN(name, arity)                   \
    ENTRY(mpi_##name##_, RW_NEXT(arity))       \
    ENTRY(mpi_##name##_f08_, RW_NEXT(arity))   \
    ENTRY(mpi_##name##_f08ts_, RW_NEXT(arity)) \
    ENTRY(mpi_##name##_f08ts_large_, RW_NEXT(arity))
#define C_CALL(...)
#define LARGE(...)
#define EXTENSION(...)
#include "probe/mpi/calls.def"
