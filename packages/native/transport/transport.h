/*
 * What a transport does for the core. It carries hellos and, in order, frames; it knows nothing of tags.
 * It answers through connect.h, inbound.h and outbound.h, and reports a broken link with rw_endpoint_fail.
 */
#ifndef RW_TRANSPORT_TRANSPORT_H
#define RW_TRANSPORT_TRANSPORT_H

#include "transport/address.h"
#include "transport/wire.h"

struct rw_endpoint;
struct rw_transfer;
struct rw_transport;

/* The two ends of a connection, as an operator would write them. */
struct rw_ends {
    char local[RW_ADDRESS_BYTES];
    char remote[RW_ADDRESS_BYTES];
};

/* The first member of a transport's own record of a peer. It stays valid until the transport is closed. */
struct rw_link {
    struct rw_transport *transport;
    struct rw_endpoint *endpoint;
    struct rw_ends ends;
    bool is_open;
    /* Whether `read` is worth trying. */
    bool can_read;
};

struct rw_transport_ops {
    const char *name;
    /* Its defaults for the options of the same names, and the most that it takes in one DATA frame. */
    uint32_t eager_limit;
    uint32_t rendezvous_above;
    uint32_t data_limit;
    /* From this size on, it sends faster if the receiver releases the offer only once all has arrived. Or 0.
     */
    uint32_t zero_copy_from;

    struct rw_transport *(*open)(struct rw_core *core, struct rw_error *error);
    void (*close)(struct rw_transport *transport);

    /* Starts to carry a request to the address, and gives that up. */
    void (*dial)(struct rw_transport *transport, struct rw_endpoint *endpoint,
                 const struct rw_listen_address *listen_address);
    void (*abandon)(struct rw_transport *transport, struct rw_endpoint *endpoint);
    /* Called now and then from the start, for handshakes and hang-ups. */
    void (*poll_connections)(struct rw_transport *transport);
    /* The progress callback. Returns how many things happened. */
    int (*poll)(struct rw_transport *transport);

    /* RW_PENDING means that it still needs the payload, and takes no other frame until rw_outbound_drained.
     */
    enum rw_status (*send)(struct rw_link *link, const struct rw_frame *frame, const struct iovec *parts,
                           int part_count);
    void (*hang_up)(struct rw_link *link);

    /* The rest move bytes from buffer to buffer, and may be NULL. `read` takes an address in the peer. */
    bool (*read)(struct rw_link *link, uint64_t address, struct iovec into);
    /* Returns a handle with which the peer can write there, or 0. */
    uint64_t (*expose)(struct rw_link *link, struct iovec into, struct rw_transfer *receive);
    /*
     * With RW_OK the core tells the peer. With RW_PENDING the transport tells both ends, through
     * rw_outbound_settle and rw_rendezvous_received. With RW_UNAVAILABLE the core sends DATA frames instead.
     */
    enum rw_status (*write)(struct rw_link *link, uint64_t handle, struct iovec from,
                            struct rw_transfer *send);
};

/* The first member of a transport's own state. */
struct rw_transport {
    const struct rw_transport_ops *ops;
    struct rw_core *core;
    struct rw_listen_address listen_address;
    char device[RW_NAME_BYTES];
    char provider[RW_NAME_BYTES];
    /* Set by the core. */
    struct rw_callback *callback;
    bool is_polled;
};

extern const struct rw_transport_ops rw_shm_transport, rw_tcp_transport, rw_ofi_transport;

#endif
