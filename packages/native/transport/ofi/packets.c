#include "transport/ofi/packets.h"

#ifdef RW_HAS_OFI

#include "transport/connect.h"
#include "transport/endpoint.h"
#include "transport/inbound.h"
#include "transport/ofi/bulk.h"
#include "transport/ofi/hellos.h"
#include "transport/ofi/links.h"

#include <stdlib.h>

enum {
    /* Of each direction. */
    PACKETS = 32,
    PACKET_STRIDE = (sizeof(struct rw_ofi_operation) + sizeof(struct rw_packet) + 63) / 64 * 64,
    FRAME_HEAD_BYTES = offsetof(struct rw_packet, payload),
    HELLO_BYTES = offsetof(struct rw_packet, listen_address) + sizeof(struct rw_listen_address),
    INJECTED_BYTES = 256,
    COMPLETIONS_AT_ONCE = 16,
};

static void push(struct rw_ofi_operation **list, struct rw_ofi_operation *operation)
{
    operation->next = *list;
    *list = operation;
}

static void repost_spent(struct rw_ofi *ofi)
{
    while (ofi->spent_packets) {
        struct rw_ofi_operation *operation = ofi->spent_packets;
        if (fi_recv(ofi->provider.endpoint, operation->packet, sizeof *operation->packet, NULL,
                    FI_ADDR_UNSPEC, operation) != 0)
            return;
        ofi->spent_packets = operation->next;
        rw_queue_enter(ofi->counters);
    }
}

bool rw_ofi_packets_open(struct rw_ofi *ofi)
{
    ofi->packets = calloc((size_t)2 * PACKETS, PACKET_STRIDE);
    for (size_t index = 0; ofi->packets && index < (size_t)2 * PACKETS; index++) {
        struct rw_ofi_operation *operation =
            (struct rw_ofi_operation *)(ofi->packets + index * PACKET_STRIDE);
        operation->role = index < PACKETS ? RW_OFI_PACKET_IN : RW_OFI_PACKET_OUT;
        push(index < PACKETS ? &ofi->spent_packets : &ofi->free_packets, operation);
    }
    size_t inject_size = ofi->provider.info->tx_attr->inject_size;
    ofi->inject_limit = inject_size < INJECTED_BYTES ? inject_size : INJECTED_BYTES;
    repost_spent(ofi);
    return ofi->packets != NULL;
}

/* Returns false if it is not the frame's turn yet. */
static bool take_frame(struct rw_ofi *ofi, const struct rw_ofi_operation *operation)
{
    const struct rw_packet *packet = operation->packet;
    struct rw_ofi_link *link = ofi->links[packet->envelope.source];
    struct rw_endpoint *endpoint = ofi->base.core->endpoints[packet->envelope.source];
    if (!link || !link->base.is_open)
        return !endpoint || endpoint->state != RW_ENDPOINT_ASKED;
    uint32_t ahead = packet->envelope.number - link->received_count;
    if (ahead >= PACKETS || packet->frame.bytes != operation->length - FRAME_HEAD_BYTES) {
        rw_endpoint_fail(endpoint, RW_PEER_MISBEHAVED,
                         "sent packet %u, of %zu bytes, out of turn or cut short", packet->envelope.number,
                         operation->length);
        return true;
    }
    if (ahead > 0)
        return false;
    link->received_count++;
    rw_inbound_deliver(endpoint, &packet->frame, packet->payload);
    return true;
}

void rw_ofi_revisit_early(struct rw_ofi *ofi)
{
    for (struct rw_ofi_operation **link = &ofi->early_packets; *link;) {
        struct rw_ofi_operation *operation = *link;
        if (take_frame(ofi, operation)) {
            *link = operation->next;
            push(&ofi->spent_packets, operation);
            link = &ofi->early_packets;
        } else {
            link = &operation->next;
        }
    }
}

static void take_packet(struct rw_ofi *ofi, struct rw_ofi_operation *operation, size_t length)
{
    struct rw_core *core = ofi->base.core;
    const struct rw_packet *packet = operation->packet;
    bool is_frame = length >= FRAME_HEAD_BYTES && packet->envelope.secret == core->address.secret &&
                    packet->envelope.source >= 0 && packet->envelope.source < core->options.size;
    operation->length = length;
    if (is_frame && !take_frame(ofi, operation)) {
        push(&ofi->early_packets, operation);
        return;
    }
    if (!is_frame && length == HELLO_BYTES)
        rw_ofi_take_hello(ofi, packet);
    else if (!is_frame && length > 0)
        rw_connect_refuse_stranger(core, NULL);
    push(&ofi->spent_packets, operation);
    if (ofi->early_packets)
        rw_ofi_revisit_early(ofi);
}

static void complete(struct rw_ofi *ofi, struct rw_ofi_operation *operation, size_t length, int code)
{
    rw_queue_leave(ofi->counters);
    if (operation->role == RW_OFI_PACKET_IN) {
        take_packet(ofi, operation, code ? 0 : length);
    } else if (operation->role == RW_OFI_PACKET_OUT) {
        push(&ofi->free_packets, operation);
        ofi->leaving_packets--;
        if (code)
            rw_ofi_fail_link(operation->link, code);
    } else {
        rw_ofi_end_bulk(operation, length, code);
    }
}

/* An injected packet that failed has no context, and nothing tells whom it was for. */
static int take_error(struct rw_ofi *ofi)
{
    /* Newer libraries have a longer entry. */
    union {
        struct fi_cq_err_entry entry;
        unsigned char room[256];
    } failure = {.room = {0}};
    if (fi_cq_readerr(ofi->provider.cq, &failure.entry, 0) != 1)
        return 0;
    ofi->counters->errors++;
    if (failure.entry.op_context)
        complete(ofi, failure.entry.op_context, 0, failure.entry.err ? abs(failure.entry.err) : FI_EOTHER);
    return 1;
}

/* Buffers are given back at the start of the next poll, where the time is not on a reply's path. */
int rw_ofi_poll(struct rw_transport *transport)
{
    struct rw_ofi *ofi = (struct rw_ofi *)transport;
    struct fi_cq_msg_entry entries[COMPLETIONS_AT_ONCE];
    repost_spent(ofi);
    ofi->counters->polls++;
    ssize_t count = fi_cq_read(ofi->provider.cq, entries, COMPLETIONS_AT_ONCE);
    if (count < 0)
        return count == -FI_EAVAIL ? take_error(ofi) : 0;
    for (ssize_t index = 0; index < count; index++)
        complete(ofi, entries[index].op_context, entries[index].len, 0);
    return (int)count;
}

#endif
