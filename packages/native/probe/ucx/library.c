#include "probe/ucx/library.h"

#include "probe/arity.h"

#include <pthread.h>

enum {
    /* With two copies, each thread remembers this many look-ups. */
    MEMO_COUNT = 16
};

unsigned rw_ucx_generation = 1;

static pthread_mutex_t changes = PTHREAD_MUTEX_INITIALIZER;
static unsigned context_count;
static const void *copy_in_use;

void *rw_ucx_look_up(struct rw_ucx_symbol *symbol, const char *name, const void *caller)
{
    static RW_PER_THREAD struct {
        const struct rw_ucx_symbol *symbol;
        struct rw_symbol_memo memo;
    } memos[MEMO_COUNT];
    unsigned generation = __atomic_load_n(&rw_ucx_generation, __ATOMIC_RELAXED);
    size_t index = (uintptr_t)symbol / sizeof *symbol % MEMO_COUNT;
    if (memos[index].symbol != symbol)
        memos[index].memo = (struct rw_symbol_memo){0};
    memos[index].symbol = symbol;
    void *function = rw_symbol_for(&memos[index].memo, name, NULL, caller);
    __atomic_store_n(&symbol->function, function, __ATOMIC_RELAXED);
    __atomic_store_n(&symbol->generation, generation, __ATOMIC_RELEASE);
    return function;
}

static void count_context(const void *copy, int change)
{
    pthread_mutex_lock(&changes);
    if (change > 0 && rw_ucx_generation != 0 && (context_count == 0 || copy != copy_in_use))
        __atomic_store_n(&rw_ucx_generation, context_count == 0 ? rw_ucx_generation + 1 : 0,
                         __ATOMIC_RELAXED);
    if (change > 0)
        copy_in_use = copy;
    context_count += (unsigned)change;
    pthread_mutex_unlock(&changes);
}

/* A status is one signed byte. */
RW_EXPORT int8_t ucp_init_version(RW_LIST(5, RW_PARAMETER))
{
    RW_FIND_NEXT(ucp_init_version, NULL);
    count_context((const void *)next, 1);
    int8_t status = next(RW_LIST(5, RW_ARGUMENT));
    if (status != 0)
        count_context(NULL, -1);
    return status;
}

RW_EXPORT void ucp_cleanup(rw_word context)
{
    RW_FIND_NEXT(ucp_cleanup, NULL);
    next(context);
    count_context(NULL, -1);
}
