/* Fabrics and domains, through which the probe comes by every other object. Their few records are never
 * freed. */
#include "probe/ofi/objects.h"
#include "probe/process.h"

#include <stdlib.h>

/* The starts of fi_fabric_attr and fi_info. */
struct attributes {
    rw_word unused[2];
    const char *provider;
};

struct info {
    rw_word unused[3];
    uint32_t address_format;
    rw_word more_unused[9];
    const struct attributes *fabric;
};

struct record {
    struct rw_ofi_table calls;
    struct rw_ofi_origin origin;
};

enum {
    CLASS_FABRIC = 1,
    FABRIC_DOMAIN = 1,
    FABRIC_EVENT_QUEUE = 3,
    FABRIC_DOMAIN_2 = 6,
    DOMAIN_ADDRESSES = 1,
    DOMAIN_QUEUE = 2,
    DOMAIN_ENDPOINT = 3,
    DOMAIN_SCALABLE_ENDPOINT = 4,
    DOMAIN_ENDPOINT_2 = 11,
};

static RW_PER_THREAD unsigned opening_depth;

static void watch(struct rw_ofi_object *object, struct rw_ofi_origin origin,
                  const struct rw_ofi_replacement *replacements)
{
    /* One call that opens may be built from another, and then the outermost knows best. */
    if (rw_ofi_is_taken(object->calls, replacements)) {
        ((struct record *)rw_ofi_record(object->calls))->origin = origin;
        return;
    }
    struct record *record = malloc(sizeof *record);
    if (record)
        record->origin = origin;
    if (record && !rw_ofi_take_over(&object->calls, &record->calls, record, replacements))
        free(record);
}

/* All of these take the parent, attributes, and where to put the new object. */
#define OPENER(name, place, arity, watch_child)                                                 \
    static int name(RW_LIST(arity, RW_PARAMETER))                                               \
    {                                                                                           \
        const rw_word *table = ((const struct rw_ofi_object *)argument_1)->calls;               \
        struct rw_ofi_origin origin = ((const struct record *)rw_ofi_record(table))->origin;    \
        int result = (int)RW_OFI_ORIGINAL(table, place, arity)(RW_LIST(arity, RW_ARGUMENT));    \
        if (result == 0 && ((const struct rw_ofi_object *)argument_1)->class == CLASS_FABRIC && \
            place != FABRIC_EVENT_QUEUE)                                                        \
            origin.address_format = ((const struct info *)argument_2)->address_format;          \
        if (result == 0 && rw_process_segment)                                                  \
            watch_child(*(struct rw_ofi_object **)argument_3, &origin);                         \
        return result;                                                                          \
    }

OPENER(open_addresses, DOMAIN_ADDRESSES, 4, rw_ofi_watch_addresses)
OPENER(open_queue, DOMAIN_QUEUE, 4, rw_ofi_watch_queue)
OPENER(open_endpoint, DOMAIN_ENDPOINT, 4, rw_ofi_watch_endpoint)
OPENER(open_scalable_endpoint, DOMAIN_SCALABLE_ENDPOINT, 4, rw_ofi_watch_endpoint)
OPENER(open_endpoint_2, DOMAIN_ENDPOINT_2, 5, rw_ofi_watch_endpoint)

static void watch_domain(struct rw_ofi_object *domain, const struct rw_ofi_origin *origin)
{
    static const struct rw_ofi_replacement CALLS[] = {
        {DOMAIN_ADDRESSES, open_addresses},   {DOMAIN_QUEUE, open_queue},
        {DOMAIN_ENDPOINT, open_endpoint},     {DOMAIN_SCALABLE_ENDPOINT, open_scalable_endpoint},
        {DOMAIN_ENDPOINT_2, open_endpoint_2}, {9, NULL},
    };
    watch(domain, *origin, CALLS);
}

OPENER(open_domain, FABRIC_DOMAIN, 4, watch_domain)
OPENER(open_domain_2, FABRIC_DOMAIN_2, 5, watch_domain)
OPENER(open_event_queue, FABRIC_EVENT_QUEUE, 4, rw_ofi_watch_events)

static int note_opened(int result, const struct attributes *attributes, struct rw_ofi_object **fabric)
{
    static const struct rw_ofi_replacement CALLS[] = {{FABRIC_DOMAIN, open_domain},
                                                      {FABRIC_EVENT_QUEUE, open_event_queue},
                                                      {FABRIC_DOMAIN_2, open_domain_2},
                                                      {6, NULL}};
    struct rw_ofi_origin origin = {.is_inner = --opening_depth > 0};
    if (result != 0 || !rw_process_segment)
        return result;
    rw_copy_text(origin.provider, sizeof origin.provider,
                 attributes && attributes->provider ? attributes->provider : "");
    watch(*fabric, origin, CALLS);
    return result;
}

RW_EXPORT int fi_fabric(const struct attributes *attributes, struct rw_ofi_object **fabric, void *context)
{
    RW_FIND_NEXT(fi_fabric, "FABRIC_1.1");
    opening_depth++;
    return note_opened(next(attributes, fabric, context), attributes, fabric);
}

RW_EXPORT int fi_fabric2(const struct info *info, struct rw_ofi_object **fabric, uint64_t flags,
                         void *context)
{
    RW_FIND_NEXT(fi_fabric2, "FABRIC_1.8");
    opening_depth++;
    return note_opened(next(info, fabric, flags, context), info ? info->fabric : NULL, fabric);
}
