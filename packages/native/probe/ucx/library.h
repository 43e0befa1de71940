/* Finds UCX's functions without a lock, for as long as the process uses one copy of it. */
#ifndef RW_PROBE_UCX_LIBRARY_H
#define RW_PROBE_UCX_LIBRARY_H

#include "probe/symbols.h"

#include <stdbool.h>

struct rw_ucx_symbol {
    void *function;
    unsigned generation;
};

/* Rises when a context is made after all the earlier ones have gone, since UCX may have been loaded anew. 0
 * while two copies are in use. */
extern unsigned rw_ucx_generation;

void *rw_ucx_look_up(struct rw_ucx_symbol *symbol, const char *name, const void *caller);

static inline void *rw_ucx_find(struct rw_ucx_symbol *symbol, const char *name, const void *caller)
{
    /* Pairs with the store in rw_ucx_look_up, and makes the function visible. */
    unsigned generation = __atomic_load_n(&symbol->generation, __ATOMIC_ACQUIRE);
    bool is_current = generation != 0 && generation == __atomic_load_n(&rw_ucx_generation, __ATOMIC_RELAXED);
    return is_current ? __atomic_load_n(&symbol->function, __ATOMIC_RELAXED)
                      : rw_ucx_look_up(symbol, name, caller);
}

/* As RW_FIND_NEXT. */
#define RW_UCX_FIND_NEXT(name)          \
    static struct rw_ucx_symbol symbol; \
    __typeof__(name) *next = (__typeof__(name) *)rw_ucx_find(&symbol, #name, __builtin_return_address(0))

#endif
