#include "telemetry/epochs.h"

#include "telemetry/hash.h"

/* How far from its home an entry can lie. A search looks at all of these, so freeing leaves no mark. */
enum {
    REACH = 16
};

/* A rank has one lock on a target, whichever its kind. */
static uint64_t key_of(const struct rw_operation *operation, enum rw_epoch_kind kind)
{
    uint64_t family = kind == RW_EPOCH_EXCLUSIVE_LOCK ? RW_EPOCH_SHARED_LOCK : kind;
    return rw_hash_add(operation->comm + family, (uint64_t)operation->peer) | 1;
}

static struct rw_epoch *near(struct rw_segment *segment, uint64_t key, uint32_t step)
{
    return &segment->epochs[(rw_hash_index(key, RW_MAX_EPOCHS) + step) % RW_MAX_EPOCHS];
}

static struct rw_epoch *find(struct rw_segment *segment, uint64_t key)
{
    for (uint32_t step = 0; step < REACH; step++) {
        if (__atomic_load_n(&near(segment, key, step)->key, __ATOMIC_RELAXED) == key)
            return near(segment, key, step);
    }
    return NULL;
}

static struct rw_epoch *claim(struct rw_segment *segment, uint64_t key)
{
    for (uint32_t step = 0; step < REACH; step++) {
        uint64_t none = 0;
        if (__atomic_compare_exchange_n(&near(segment, key, step)->key, &none, key, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return near(segment, key, step);
    }
    return NULL;
}

static void release(struct rw_epoch *epoch)
{
    epoch->window = 0;
    epoch->opened = 0;
    epoch->closed = 0;
    /* Whoever claims the entry next finds it cleared. */
    __atomic_store_n(&epoch->key, 0, __ATOMIC_RELEASE);
}

void rw_epoch_open(struct rw_segment *segment, const struct rw_operation *operation, enum rw_epoch_kind kind)
{
    uint64_t key = key_of(operation, kind);
    struct rw_epoch *epoch = find(segment, key);
    if (!epoch)
        epoch = claim(segment, key);
    if (!epoch) {
        rw_segment_note_gap(segment, RW_GAP_EPOCHS);
        return;
    }
    epoch->peer = operation->peer;
    epoch->site = operation->site;
    epoch->kind = kind;
    epoch->window = operation->comm;
    epoch->opened++;
}

void rw_epoch_unlock(struct rw_segment *segment, const struct rw_operation *operation)
{
    struct rw_epoch *epoch = find(segment, key_of(operation, RW_EPOCH_SHARED_LOCK));
    if (epoch)
        release(epoch);
}

void rw_epoch_close_all(struct rw_segment *segment, uint64_t window, enum rw_epoch_kind kind)
{
    for (struct rw_epoch *epoch = segment->epochs; epoch < segment->epochs + RW_MAX_EPOCHS; epoch++) {
        if (epoch->window == window && epoch->kind == kind)
            epoch->closed = epoch->opened;
    }
}

void rw_epoch_forget_window(struct rw_segment *segment, uint64_t window)
{
    for (struct rw_epoch *epoch = segment->epochs; epoch < segment->epochs + RW_MAX_EPOCHS; epoch++) {
        if (epoch->window == window)
            release(epoch);
    }
}
