/* A callback takes no argument, so each is registered as one of a pool of trampolines that count for it. */
#include "probe/opal/progress.h"

#include "probe/events.h"
#include "probe/layer.h"
#include "probe/opal/transports.h"
#include "probe/thread.h"
#include "telemetry/fabric.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    POOL_SIZE = 32
};

static struct slot {
    rw_opal_callback *function;
    struct rw_callback *entry;
} slots[POOL_SIZE];
static pthread_mutex_t changes = PTHREAD_MUTEX_INITIALIZER;

static inline rw_opal_callback *function_of(const struct slot *slot)
{
    return __atomic_load_n(&slot->function, __ATOMIC_ACQUIRE);
}

static inline int run(const struct slot *slot)
{
    int events = function_of(slot)();
    rw_thread_note_progress();
    rw_tally(&slot->entry->calls, 1);
    rw_tally(&slot->entry->events, events > 0 ? (uint64_t)events : 0);
    return events;
}

#define EACH_OF_EIGHT(each, high)                                                                     \
    each(high, 0) each(high, 1) each(high, 2) each(high, 3) each(high, 4) each(high, 5) each(high, 6) \
        each(high, 7)
#define EACH_SLOT(each) \
    EACH_OF_EIGHT(each, 0) EACH_OF_EIGHT(each, 1) EACH_OF_EIGHT(each, 2) EACH_OF_EIGHT(each, 3)
#define DEFINITION(high, low)               \
    static int trampoline_##high##low(void) \
    {                                       \
        return run(&slots[8 * high + low]); \
    }
#define NAME(high, low) trampoline_##high##low,

EACH_SLOT(DEFINITION)
static rw_opal_callback *const TRAMPOLINES[POOL_SIZE] = {EACH_SLOT(NAME)};

/* The function's slot, or else the first that is free, or NULL. */
static struct slot *find_slot(rw_opal_callback *function)
{
    for (struct slot *slot = slots; slot < slots + POOL_SIZE; slot++) {
        rw_opal_callback *holder = function_of(slot);
        if (!holder || holder == function)
            return slot;
    }
    return NULL;
}

static struct slot *take_slot(rw_opal_callback *function)
{
    struct slot *slot = rw_process_segment && function ? find_slot(function) : NULL;
    if (!slot || function_of(slot) == function)
        return slot;
    char name[RW_NAME_BYTES];
    rw_event_name_function((const void *)function, name, sizeof name);
    pthread_mutex_lock(&changes);
    slot = find_slot(function);
    if (slot && !function_of(slot)) {
        slot->entry = rw_callback_add(rw_process_segment, name, "");
        /* Whoever finds the function also finds its entry. */
        __atomic_store_n(&slot->function, slot->entry ? function : NULL, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&changes);
    return slot && function_of(slot) ? slot : NULL;
}

static int register_callback(int (*next)(rw_opal_callback *), rw_opal_callback *function)
{
    struct slot *slot = take_slot(function);
    int result = next(slot ? TRAMPOLINES[slot - slots] : function);
    if (slot && result == 0)
        __atomic_store_n(&slot->entry->registered, true, __ATOMIC_RELAXED);
    return result;
}

RW_WRAPPER(int, opal_progress_register, rw_opal_callback *function)
{
    return register_callback(next_opal_progress_register, function);
}

RW_WRAPPER(int, opal_progress_register_lp, rw_opal_callback *function)
{
    return register_callback(next_opal_progress_register_lp, function);
}

RW_WRAPPER(int, opal_progress_unregister, rw_opal_callback *function)
{
    struct slot *slot = function ? find_slot(function) : NULL;
    if (!slot || function_of(slot) != function ||
        !__atomic_load_n(&slot->entry->registered, __ATOMIC_RELAXED))
        return next_opal_progress_unregister(function);
    __atomic_store_n(&slot->entry->registered, false, __ATOMIC_RELAXED);
    return next_opal_progress_unregister(TRAMPOLINES[slot - slots]);
}

/* On UCX or libfabric, the callback that polls may be the only one. Without it, nothing else would show that
 * the progress loop runs. Open MPI calls this one in every eighth round. */
static int note_round(void)
{
    rw_thread_note_progress();
    return 0;
}

void rw_opal_publish_transports(void)
{
    struct rw_opal_transport transports[RW_OPAL_MAX_TRANSPORTS];
    enum rw_opal_pml pml = rw_opal_selected_pml();
    if (pml == RW_OPAL_PML_OTHER && next_opal_progress_register_lp)
        next_opal_progress_register_lp(note_round);
    for (int index = 0, count = rw_opal_list_transports(transports); index < count; index++) {
        const struct rw_opal_transport *transport = &transports[index];
        struct slot *slot = take_slot(transport->progress);
        if (!slot)
            continue;
        char name[RW_NAME_BYTES];
        snprintf(name, sizeof name, "btl/%.24s progress", transport->name);
        rw_copy_text(slot->entry->name, sizeof slot->entry->name, name);
        rw_copy_text(slot->entry->transport, sizeof slot->entry->transport, transport->name);
        bool is_shared_memory =
            strcmp(transport->name, "vader") == 0 || strncmp(transport->name, "sm", 2) == 0;
        if (pml == RW_OPAL_PML_OB1)
            slot->entry->serves = is_shared_memory ? RW_SERVES_SAME_HOST : RW_SERVES_OTHER_HOSTS;
    }
}

const struct rw_layer rw_layer_opal = {"opal_progress",
                                       (const struct rw_hook[]){RW_HOOK(opal_progress_register),
                                                                RW_HOOK(opal_progress_register_lp),
                                                                RW_HOOK(opal_progress_unregister),
                                                                {0}}};
