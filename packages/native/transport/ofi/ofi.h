/*
 * The ofi transport's own records. Frames and hellos travel as untagged packets, through a few buffers that
 * all peers share. A large message is one tagged send, straight from buffer to buffer.
 */
#ifndef RW_TRANSPORT_OFI_OFI_H
#define RW_TRANSPORT_OFI_OFI_H

#include "transport/ofi/provider.h"
#include "transport/state.h"

#ifdef RW_HAS_OFI

struct rw_ofi_link {
    struct rw_link base;
    fi_addr_t address;
    uint64_t peer_secret;
    /* Frames are numbered, since a provider may complete receives in another order than it matched them. */
    uint32_t sent_count;
    uint32_t received_count;
    /* A hello that the provider has not taken yet, if its kind is set. */
    struct rw_hello hello;
    struct rw_ofi_link *next;
};

/* All zeroes in front of a hello. */
struct rw_envelope {
    /* The destination's. */
    uint64_t secret;
    int32_t source;
    uint32_t number;
};

struct rw_packet {
    struct rw_envelope envelope;
    union {
        struct {
            struct rw_frame frame;
            unsigned char payload[RW_MAX_EAGER_LIMIT];
        };
        struct {
            struct rw_hello hello;
            struct rw_place place;
        };
    };
};

enum rw_ofi_role {
    RW_OFI_PACKET_IN,
    RW_OFI_PACKET_OUT,
    RW_OFI_BULK_IN,
    RW_OFI_BULK_OUT,
};

/* Something that the provider has been given. It outlives a failed transfer, until the provider lets go. */
struct rw_ofi_operation {
    struct fi_context2 context;
    enum rw_ofi_role role;
    struct rw_ofi_operation *next;
    struct rw_ofi_link *link;
    /* For bulk, where the transfer is NULL once it has failed. */
    struct rw_ofi_operation **previous;
    struct rw_transfer *transfer;
    size_t length;
    struct rw_packet packet[];
};

struct rw_ofi {
    struct rw_transport base;
    struct rw_provider provider;
    size_t inject_limit;
    struct rw_queue *counters;
    /* By rank, and as a list. */
    struct rw_ofi_link **links;
    struct rw_ofi_link *first_link;
    bool has_unsent_hellos;

    unsigned char *packets;
    struct rw_ofi_operation *free_packets;
    uint32_t leaving_packets;
    /* Receive buffers to give to the provider again, and those whose frames came before their turn. */
    struct rw_ofi_operation *spent_packets;
    struct rw_ofi_operation *early_packets;
    struct rw_ofi_operation *bulk;
    uint64_t exposed_count;
};

/* packets.c */
bool rw_ofi_packets_open(struct rw_ofi *ofi);
/* Copies the parts behind the packet's first `head_bytes`, and sends it. */
enum rw_status rw_ofi_send_packet(struct rw_ofi_link *link, const void *head, size_t head_bytes,
                                  const struct iovec *parts, int part_count, size_t payload_bytes,
                                  bool wants_completion);
int rw_ofi_poll(struct rw_transport *transport);
/* Delivers the early frames whose turn has come, and drops those of links that have closed. */
void rw_ofi_revisit_early(struct rw_ofi *ofi);

/* links.c */
void rw_ofi_dial(struct rw_transport *transport, struct rw_endpoint *endpoint, const struct rw_place *place);
void rw_ofi_abandon(struct rw_transport *transport, struct rw_endpoint *endpoint);
void rw_ofi_send_hellos(struct rw_ofi *ofi);
void rw_ofi_take_hello(struct rw_ofi *ofi, const struct rw_packet *packet);
/* The provider could not deliver something. `code` is a positive libfabric error. */
enum rw_status rw_ofi_fail_link(struct rw_ofi_link *link, int code);

/* bulk.c */
uint64_t rw_ofi_expose(struct rw_link *link, struct iovec into, struct rw_transfer *receive);
enum rw_status rw_ofi_write(struct rw_link *base, uint64_t handle, struct iovec from,
                            struct rw_transfer *send);
void rw_ofi_end_bulk(struct rw_ofi_operation *operation, size_t received_bytes, int code);
void rw_ofi_cancel_bulk(struct rw_ofi_link *link);

static inline struct rw_ofi *rw_ofi_of(const struct rw_ofi_link *link)
{
    return (struct rw_ofi *)link->base.transport;
}

/* Counts an attempt to give the provider an operation, and turns its result into a status. */
static inline enum rw_status rw_ofi_posted(struct rw_ofi_link *link, ssize_t result)
{
    struct rw_queue *counters = rw_ofi_of(link)->counters;
    if (result == 0) {
        rw_queue_enter(counters);
        return RW_OK;
    }
    if (result != -FI_EAGAIN)
        return rw_ofi_fail_link(link, (int)-result);
    counters->retries++;
    return RW_AGAIN;
}

#endif
#endif
