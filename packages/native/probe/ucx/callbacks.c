/* UCX's progress callbacks. They are recorded and not wrapped, since UCX finds them again by their addresses.
 */
#include "probe/arity.h"
#include "probe/elf/object.h"
#include "probe/events.h"
#include "probe/layer.h"
#include "probe/process.h"
#include "telemetry/fabric.h"

#include <stdio.h>

enum {
    MAX_FUNCTIONS = 24,
    MAX_REGISTRATIONS = 256,
    /* Before ucs_callbackq_add_oneshot there was this flag, for a callback that removes itself. */
    FLAG_ONCE = 1 << 1,
};

/* Nothing here takes a lock: UCX may call from its signal handler. */
static struct function {
    rw_word address;
    struct rw_callback *entry;
} functions[MAX_FUNCTIONS];

static struct registration {
    /* 0 while the entry is free. */
    rw_word queue;
    int id;
    struct rw_callback *entry;
} registrations[MAX_REGISTRATIONS];

static bool claim(rw_word *field, rw_word value)
{
    rw_word none = 0;
    return __atomic_load_n(field, __ATOMIC_RELAXED) == 0 &&
           __atomic_compare_exchange_n(field, &none, value, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static struct rw_callback *add_entry(rw_word address)
{
    char name[RW_NAME_BYTES];
    char transport[16] = "ucx";
    rw_event_name_function((const void *)address, name, sizeof name);
    sscanf(name, "uct_%15[a-z0-9]", transport);
    struct rw_callback *entry = rw_callback_add(rw_process_segment, name, transport);
    if (entry)
        entry->hides_counts = true;
    return entry;
}

static struct rw_callback *entry_of(rw_word address)
{
    for (struct function *function = functions; function < functions + MAX_FUNCTIONS; function++) {
        if (claim(&function->address, address))
            __atomic_store_n(&function->entry, add_entry(address), __ATOMIC_RELEASE);
        if (__atomic_load_n(&function->address, __ATOMIC_RELAXED) == address)
            return __atomic_load_n(&function->entry, __ATOMIC_ACQUIRE);
    }
    return NULL;
}

static bool is_once(rw_word flags)
{
    static int has_flags = -1;
    if (has_flags < 0)
        has_flags = rw_objects_find("ucs_callbackq_add_oneshot") == NULL;
    return has_flags && flags & FLAG_ONCE;
}

static int note_added(rw_word queue, rw_word address, rw_word flags, int id)
{
    struct rw_callback *entry = rw_process_segment && id >= 0 && !is_once(flags) ? entry_of(address) : NULL;
    for (struct registration *each = registrations; entry && each < registrations + MAX_REGISTRATIONS;
         each++) {
        if (!claim(&each->queue, queue))
            continue;
        each->entry = entry;
        each->id = id;
        __atomic_fetch_add(&entry->registered, 1, __ATOMIC_RELAXED);
        break;
    }
    return id;
}

static void note_removed(rw_word queue, int id)
{
    for (struct registration *each = registrations;
         rw_process_segment && each < registrations + MAX_REGISTRATIONS; each++) {
        if (__atomic_load_n(&each->queue, __ATOMIC_RELAXED) != queue || each->id != id || !each->entry)
            continue;
        __atomic_fetch_sub(&each->entry->registered, 1, __ATOMIC_RELAXED);
        each->entry = NULL;
        __atomic_store_n(&each->queue, 0, __ATOMIC_RELEASE);
        return;
    }
}

#define ADDS(name)                                                                                \
    RW_WRAPPER(int, name, rw_word queue, rw_word function, rw_word argument, rw_word flags)       \
    {                                                                                             \
        return note_added(queue, function, flags, next_##name(queue, function, argument, flags)); \
    }
#define REMOVES(name)                                \
    RW_WRAPPER(rw_word, name, rw_word queue, int id) \
    {                                                \
        note_removed(queue, id);                     \
        return next_##name(queue, id);               \
    }

ADDS(ucs_callbackq_add)
ADDS(ucs_callbackq_add_safe)
REMOVES(ucs_callbackq_remove)
REMOVES(ucs_callbackq_remove_safe)

const struct rw_layer rw_layer_ucs = {"ucs_callbackq_init",
                                      (const struct rw_hook[]){RW_HOOK(ucs_callbackq_add),
                                                               RW_HOOK(ucs_callbackq_add_safe),
                                                               RW_HOOK(ucs_callbackq_remove),
                                                               RW_HOOK(ucs_callbackq_remove_safe),
                                                               {0}}};
