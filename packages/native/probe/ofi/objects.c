#include "probe/ofi/objects.h"

#include "probe/elf/patch.h"
#include "probe/thread.h"
#include "telemetry/hash.h"

enum {
    MAX_RECORDS = 4096,
    REACH = 16,
    /* No table has nearly so many, so a size past this is not one. */
    MAX_TABLE_WORDS = 64,
    BASIC_CLOSE = 1,
};

static struct rw_ofi_record records[MAX_RECORDS];

static struct rw_ofi_record *near(rw_word object, uint32_t step)
{
    return &records[(rw_hash_index(object, MAX_RECORDS) + step) % MAX_RECORDS];
}

struct rw_ofi_record *rw_ofi_record_of(rw_word object)
{
    for (uint32_t step = 0; object && step < REACH; step++) {
        if (__atomic_load_n(&near(object, step)->object, __ATOMIC_ACQUIRE) == object)
            return near(object, step);
    }
    return NULL;
}

static rw_word close_object(const struct rw_stub *stub, const struct rw_frame *frame)
{
    struct rw_ofi_record *record = rw_ofi_record_of(rw_frame_argument(frame, 1));
    if (record)
        __atomic_store_n(&record->object, 0, __ATOMIC_RELEASE);
    return rw_ofi_forward(stub, frame);
}

struct rw_ofi_record *rw_ofi_record_add(struct rw_ofi_object *object, const struct rw_ofi_origin *origin)
{
    static const struct rw_ofi_hook BASICS[] = {{BASIC_CLOSE, 1, 0, close_object}, {0}};
    /* One call that opens may be built from another, and then the outermost knows best. */
    struct rw_ofi_record *record = rw_ofi_record_of((rw_word)object);
    for (uint32_t step = 0; object && !record && step < REACH; step++) {
        struct rw_ofi_record *spare = near((rw_word)object, step);
        rw_word none = 0;
        if (!__atomic_compare_exchange_n(&spare->object, &none, (rw_word)object, false, __ATOMIC_ACQUIRE,
                                         __ATOMIC_RELAXED))
            continue;
        record = spare;
        record->sends = NULL;
        record->receives = NULL;
        record->peer[0] = '\0';
    }
    if (!object || !record)
        return NULL;
    record->origin = *origin;
    rw_ofi_hook(object->basics, BASICS);
    return record;
}

bool rw_ofi_hook(rw_word *table, const struct rw_ofi_hook *hooks)
{
    size_t words = table && table[0] <= MAX_TABLE_WORDS * sizeof *table ? table[0] / sizeof *table : 0;
    bool has_any = false;
    for (const struct rw_ofi_hook *hook = hooks; hook->handler; hook++) {
        void *function =
            hook->place < words ? (void *)__atomic_load_n(&table[hook->place], __ATOMIC_RELAXED) : NULL;
        void *stub = function && !rw_is_stub(function)
                         ? rw_stub_to_handler(function, hook->handler, (rw_word)hook)
                         : NULL;
        has_any |= rw_is_stub(function) || (stub && rw_patch_word(&table[hook->place], (rw_word)stub));
    }
    return has_any;
}

rw_word rw_ofi_forward_counted(const struct rw_stub *stub, const struct rw_frame *frame,
                               const struct rw_ofi_record **record)
{
    static RW_PER_THREAD bool is_counting;
    *record = is_counting ? NULL : rw_ofi_record_of(rw_frame_argument(frame, 1));
    if (!*record)
        return rw_ofi_forward(stub, frame);
    is_counting = true;
    rw_word result = rw_ofi_forward(stub, frame);
    is_counting = false;
    return result;
}
