/*
 * The ofi transport's own records. Frames and hellos travel as untagged packets, through a few buffers that
 * all peers share. A large message is one tagged send, straight from buffer to buffer.
 */
#ifndef RW_TRANSPORT_OFI_STATE_H
#define RW_TRANSPORT_OFI_STATE_H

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
            struct rw_listen_address listen_address;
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

static inline struct rw_ofi *rw_ofi_of(const struct rw_ofi_link *link)
{
    return (struct rw_ofi *)link->base.transport;
}

#endif
#endif
