/* libfabric, for verbs, RoCE, iWARP, EFA, Slingshot and whatever else it has a provider for. */
#include "transport/ofi/state.h"

#ifdef RW_HAS_OFI

#include "transport/clock.h"
#include "transport/ofi/bulk.h"
#include "transport/ofi/hellos.h"
#include "transport/ofi/packets.h"
#include "transport/ofi/send.h"

#include <stdlib.h>

enum {
    /* How long closing waits for the last BYE frames to leave. */
    LINGER_US = 100000
};

static void ofi_close(struct rw_transport *transport)
{
    struct rw_ofi *ofi = (struct rw_ofi *)transport;
    for (uint64_t end_us = rw_now_us() + LINGER_US; ofi->leaving_packets > 0 && rw_now_us() < end_us;)
        rw_ofi_poll(transport);
    rw_provider_close(&ofi->provider);
    while (ofi->bulk) {
        struct rw_ofi_operation *operation = ofi->bulk;
        ofi->bulk = operation->next;
        free(operation);
    }
    while (ofi->first_link) {
        struct rw_ofi_link *link = ofi->first_link;
        ofi->first_link = link->next;
        free(link);
    }
    free(ofi->packets);
    free(ofi->links);
    free(ofi);
}

static bool start(struct rw_ofi *ofi, struct rw_error *error)
{
    struct rw_core *core = ofi->base.core;
    if (!rw_provider_open(&ofi->provider, &core->options, error))
        return false;
    const struct fi_info *info = ofi->provider.info;
    rw_copy_text(ofi->base.device, sizeof ofi->base.device, info->domain_attr->name);
    rw_copy_text(ofi->base.provider, sizeof ofi->base.provider, info->fabric_attr->prov_name);

    size_t length = RW_LISTEN_ADDRESS_BYTES;
    int result = fi_getname(&ofi->provider.endpoint->fid, ofi->base.listen_address.bytes, &length);
    if (result != 0) {
        rw_fail(error, RW_UNAVAILABLE, -1, "libfabric's provider %s gives no address of up to %d bytes: %s",
                ofi->base.provider, RW_LISTEN_ADDRESS_BYTES, ofi->provider.strerror(-result));
        return false;
    }
    ofi->base.listen_address.length = (uint16_t)length;
    ofi->counters = rw_trace_add_queue(&core->trace, "ofi completions");
    ofi->links = calloc((size_t)core->options.size, sizeof(struct rw_ofi_link *));
    return ofi->links && rw_ofi_packets_open(ofi);
}

static struct rw_transport *ofi_open(struct rw_core *core, struct rw_error *error)
{
    struct rw_ofi *ofi = calloc(1, sizeof *ofi);
    rw_fail(error, RW_NO_MEMORY, -1, "no memory for the ofi transport");
    if (!ofi)
        return NULL;
    ofi->base = (struct rw_transport){.ops = &rw_ofi_transport, .core = core};
    if (start(ofi, error))
        return &ofi->base;
    ofi_close(&ofi->base);
    return NULL;
}

/* Hellos come through the same queue as frames, so it is read here until the progress callback takes over. */
static void ofi_poll_connections(struct rw_transport *transport)
{
    struct rw_ofi *ofi = (struct rw_ofi *)transport;
    if (!transport->is_polled)
        rw_ofi_poll(transport);
    if (ofi->has_unsent_hellos)
        rw_ofi_send_hellos(ofi);
    rw_ofi_revisit_early(ofi);
}

static enum rw_status ofi_send(struct rw_link *base, const struct rw_frame *frame, const struct iovec *parts,
                               int part_count)
{
    struct rw_ofi_link *link = (struct rw_ofi_link *)base;
    if (link->hello.kind)
        return RW_AGAIN;
    struct {
        struct rw_envelope envelope;
        struct rw_frame frame;
    } head = {{link->peer_secret, base->transport->core->options.rank, link->sent_count}, *frame};
    enum rw_status status = rw_ofi_send_packet(link, &head, sizeof head, parts, part_count, frame->bytes,
                                               frame->type == RW_FRAME_BYE);
    link->sent_count += status == RW_OK;
    return status;
}

static void ofi_hang_up(struct rw_link *link)
{
    rw_ofi_cancel_bulk((struct rw_ofi_link *)link);
}

const struct rw_transport_ops rw_ofi_transport = {
    .name = "ofi",
    .eager_limit = 8 << 10,
    .rendezvous_above = 32 << 10,
    .data_limit = 8 << 10,
    .open = ofi_open,
    .close = ofi_close,
    .dial = rw_ofi_dial,
    .abandon = rw_ofi_abandon,
    .poll_connections = ofi_poll_connections,
    .poll = rw_ofi_poll,
    .send = ofi_send,
    .hang_up = ofi_hang_up,
    .expose = rw_ofi_expose,
    .write = rw_ofi_write,
};

#else

static struct rw_transport *refuse(struct rw_core *core, struct rw_error *error)
{
    (void)core;
    rw_fail(
        error, RW_UNAVAILABLE, -1,
        "rankwatch was built without libfabric's headers: install them (libfabric-dev on Debian and Ubuntu), "
        "or load libfabric's module, and build again");
    return NULL;
}

const struct rw_transport_ops rw_ofi_transport = {.name = "ofi", .open = refuse};

#endif
