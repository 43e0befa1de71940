/* The progress engine, and the one loop in which the core waits. */
#ifndef RW_TRANSPORT_PROGRESS_H
#define RW_TRANSPORT_PROGRESS_H

#include "transport/outbound.h"

enum {
    /* Reading the clock costs several polls of shared memory, so it is done only this often. */
    RW_POLLS_PER_TICK = 256
};

/* Start it with only the timeout set. */
struct rw_waiter {
    uint32_t timeout_ms;
    /* The clock is first read on a tick, so a short wait never reads it. */
    uint64_t started_us;
    uint64_t moved_us;
    bool has_moved;
    /* Nothing has happened for so long that speed no longer matters. */
    bool is_idle;
};

/* Looks after handshakes and hang-ups, which no progress callback does. */
void rw_progress_poll_connections(struct rw_core *core, uint64_t now_us);

/* Returns false once the time is up. It lets go of the lock for a moment. */
bool rw_waiter_tick(struct rw_core *core, struct rw_waiter *waiter, bool found_nothing);

/* Calls each registered callback once. Returns how many things happened. */
static inline int rw_progress_poll(struct rw_core *core)
{
    int events = 0;
    for (int index = 0; index < core->polled_count; index++) {
        struct rw_transport *transport = core->polled[index];
        int found = transport->ops->poll(transport);
        transport->callback->calls++;
        transport->callback->events += (uint64_t)found;
        events += found;
    }
    return core->first_backlogged ? events + rw_outbound_flush_backlog(core) : events;
}

/* One turn of a wait, with the lock held. Returns false once the time is up. */
static inline bool rw_waiter_turn(struct rw_core *core, struct rw_waiter *waiter)
{
    bool found_nothing = rw_progress_poll(core) == 0;
    waiter->has_moved |= !found_nothing;
    bool is_spinning = !core->options.yields && !core->options.is_thread_safe &&
                       core->connecting_count == 0 && !waiter->is_idle && waiter->timeout_ms > 0;
    if (++core->polls_since_tick < RW_POLLS_PER_TICK && is_spinning)
        return true;
    return rw_waiter_tick(core, waiter, found_nothing);
}

#endif
