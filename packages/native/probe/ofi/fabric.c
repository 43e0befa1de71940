/* Fabrics and domains, through which the probe comes by every other object. */
#include "probe/layer.h"
#include "probe/ofi/watch.h"
#include "probe/thread.h"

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

enum {
    FABRIC_DOMAIN = 1,
    FABRIC_EVENT_QUEUE = 3,
    FABRIC_DOMAIN_2 = 6,
    DOMAIN_ADDRESSES = 1,
    DOMAIN_QUEUE = 2,
    DOMAIN_ENDPOINT = 3,
    DOMAIN_SCALABLE_ENDPOINT = 4,
    DOMAIN_ENDPOINT_2 = 11,
};

/* What a call opens, as its hook's flags. */
enum child {
    DOMAIN,
    EVENTS,
    ADDRESSES,
    QUEUE,
    ENDPOINT,
};

static RW_PER_THREAD unsigned opening_depth;

static void watch_domain(struct rw_ofi_object *domain, struct rw_ofi_record *record);

/* All of these take the parent, attributes, and where to put the new object. */
static rw_word open_child(const struct rw_stub *stub, const struct rw_frame *frame)
{
    static void (*const WATCH[])(struct rw_ofi_object *, struct rw_ofi_record *) = {
        watch_domain, rw_ofi_watch_events, rw_ofi_watch_addresses, rw_ofi_watch_queue, rw_ofi_watch_endpoint};
    enum child child = rw_ofi_hook_of(stub)->flags;
    const struct rw_ofi_record *parent = rw_ofi_record_of(rw_frame_argument(frame, 1));
    rw_word result = rw_ofi_forward(stub, frame);
    if ((int)result != 0 || !parent || !rw_process_segment)
        return result;

    struct rw_ofi_origin origin = parent->origin;
    if (child == DOMAIN)
        origin.address_format = ((const struct info *)rw_frame_argument(frame, 2))->address_format;
    struct rw_ofi_object *object = *(struct rw_ofi_object **)rw_frame_argument(frame, 3);
    struct rw_ofi_record *record = rw_ofi_record_add(object, &origin);
    if (record)
        WATCH[child](object, record);
    return result;
}

static void watch_domain(struct rw_ofi_object *domain, struct rw_ofi_record *record)
{
    static const struct rw_ofi_hook CALLS[] = {
        {DOMAIN_ADDRESSES, 4, ADDRESSES, open_child}, {DOMAIN_QUEUE, 4, QUEUE, open_child},
        {DOMAIN_ENDPOINT, 4, ENDPOINT, open_child},   {DOMAIN_SCALABLE_ENDPOINT, 4, ENDPOINT, open_child},
        {DOMAIN_ENDPOINT_2, 5, ENDPOINT, open_child}, {0},
    };
    (void)record;
    rw_ofi_hook(domain->calls, CALLS);
}

/* A fabric that the program opens for itself, as storage clients do, is not the probe's business. */
static int note_opened(int result, const struct attributes *attributes, struct rw_ofi_object **fabric)
{
    static const struct rw_ofi_hook CALLS[] = {{FABRIC_DOMAIN, 4, DOMAIN, open_child},
                                               {FABRIC_EVENT_QUEUE, 4, EVENTS, open_child},
                                               {FABRIC_DOMAIN_2, 5, DOMAIN, open_child},
                                               {0}};
    struct rw_ofi_origin origin = {.is_inner = --opening_depth > 0};
    if (result != 0 || !rw_thread_is_for_library())
        return result;
    rw_copy_text(origin.provider, sizeof origin.provider,
                 attributes && attributes->provider ? attributes->provider : "");
    if (rw_ofi_record_add(*fabric, &origin))
        rw_ofi_hook((*fabric)->calls, CALLS);
    return result;
}

RW_WRAPPER(int, fi_fabric, const struct attributes *attributes, struct rw_ofi_object **fabric, void *context)
{
    opening_depth++;
    return note_opened(next_fi_fabric(attributes, fabric, context), attributes, fabric);
}

RW_WRAPPER(int, fi_fabric2, const struct info *info, struct rw_ofi_object **fabric, uint64_t flags,
           void *context)
{
    opening_depth++;
    return note_opened(next_fi_fabric2(info, fabric, flags, context), info ? info->fabric : NULL, fabric);
}

const struct rw_layer rw_layer_ofi = {"fi_version",
                                      (const struct rw_hook[]){RW_HOOK(fi_fabric), RW_HOOK(fi_fabric2), {0}}};
