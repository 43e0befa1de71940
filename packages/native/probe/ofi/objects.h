/*
 * libfabric's calls are inline, and go through each object's tables of functions. Providers share those
 * tables among objects, copy them, and know objects by their tables' addresses. So the probe leaves every
 * object as it is, puts stubs into the tables themselves, and keeps what it knows of an object beside it. A
 * stub knows its own function, and only passes on the calls of an object that has no record.
 *
 * It needs no header: a table is its size and then its functions.
 */
#ifndef RW_PROBE_OFI_OBJECTS_H
#define RW_PROBE_OFI_OBJECTS_H

#include "probe/events.h"
#include "probe/stubs.h"

/* Every object starts as an endpoint does, as far as `calls`. */
struct rw_ofi_object {
    size_t class;
    void *context;
    rw_word *basics;
    rw_word *calls;
    rw_word *connecting;
    rw_word *messages;
    rw_word *remote_memory;
    rw_word *tagged;
};

/* What a fabric passes on to all that is opened from it. */
struct rw_ofi_origin {
    char provider[32];
    /* rxm and rxd open a fabric of their own, whose traffic is the outer one's again. Only its connections
     * are noted. */
    bool is_inner;
    uint32_t address_format;
};

/* Records are reused and never freed, so one that is out of date can only miscount. */
struct rw_ofi_record {
    rw_word object;
    /* Of a completion queue, both are its own. */
    struct rw_queue *sends;
    struct rw_queue *receives;
    struct rw_ofi_origin origin;
    /* Where an endpoint has connected to. */
    char peer[RW_ADDRESS_BYTES];
};

/* For an object that has just been opened, until it is closed. NULL if there is no room. */
struct rw_ofi_record *rw_ofi_record_add(struct rw_ofi_object *object, const struct rw_ofi_origin *origin);
struct rw_ofi_record *rw_ofi_record_of(rw_word object);

/* A list ends with a handler of NULL. The handler finds its hook in the stub's data. */
struct rw_ofi_hook {
    uint8_t place;
    uint8_t arity;
    uint8_t flags;
    rw_stub_handler *handler;
};

/* A place that is empty, or that a provider's older table lacks, stays so. False if none could be taken. */
bool rw_ofi_hook(rw_word *table, const struct rw_ofi_hook *hooks);

static inline const struct rw_ofi_hook *rw_ofi_hook_of(const struct rw_stub *stub)
{
    return (const struct rw_ofi_hook *)stub->data;
}

/* Calls the provider. */
static inline rw_word rw_ofi_forward(const struct rw_stub *stub, const struct rw_frame *frame)
{
    return rw_frame_forward(frame, stub->function, rw_ofi_hook_of(stub)->arity);
}

/* The same for posts and polls. Providers build one from another, and only the outermost is to count. */
rw_word rw_ofi_forward_counted(const struct rw_stub *stub, const struct rw_frame *frame,
                               const struct rw_ofi_record **record);

#endif
