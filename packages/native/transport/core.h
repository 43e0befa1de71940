/*
 * The transport core: tagged messages between the ranks of one run, with no MPI. docs/transport.md explains
 * it.
 *
 * Messages from one rank to another with one tag arrive in the order in which they were posted. Transfers
 * move only inside these calls. Nothing here aborts but a drill: a failure is a status, with an error that
 * names the peer.
 */
#ifndef RW_TRANSPORT_CORE_H
#define RW_TRANSPORT_CORE_H

#include "telemetry/layout.h"
#include "transport/status.h"

#include <stdbool.h>
#include <sys/uio.h>

enum {
    RW_MAX_MESSAGE_BYTES = 1 << 30,
    RW_MAX_PARTS = 16,
    RW_MAX_CQS = 48,
    RW_MAX_CQ_CAPACITY = 1 << 16,
    RW_MIN_EAGER_LIMIT = 16,
    RW_MAX_EAGER_LIMIT = 16 << 10,
    RW_MAX_RENDEZVOUS_ABOVE = 16 << 20,
    RW_MAX_ADDRESS_BYTES = 512,
    RW_HOST_BYTES = 68,
};

enum rw_transport_kind {
    RW_TRANSPORT_NONE,
    RW_TRANSPORT_SHM,
    RW_TRANSPORT_TCP,
    RW_TRANSPORT_OFI,
};

/* For drills. Each switches one defence off, or injects what it defends against. docs/drills.md has their
 * stories. */
enum rw_fault {
    RW_FAULT_NONE,
    RW_FAULT_UNREACHABLE_PEER,
    RW_FAULT_UNREGISTERED_PROGRESS,
    RW_FAULT_STUCK_TEARDOWN,
    RW_FAULT_ADDRESS_RACE,
    RW_FAULT_DUPLICATE_HANDSHAKE,
    RW_FAULT_SIZE_BOUNDARY,
    RW_FAULT_LINK_SLOW,
};

/* How to reach a rank. It holds a secret that lets the bearer connect, so give it only to the run's ranks. */
struct rw_packed_address {
    size_t length;
    unsigned char bytes[RW_MAX_ADDRESS_BYTES];
};

/* Returns false if the peer's address is not known yet, and is then asked again. It must not block. */
typedef bool rw_lookup(void *context, int32_t peer, struct rw_packed_address *address);

struct rw_core_options {
    const char *run;
    const char *host;
    int32_t rank;
    int32_t size;
    /* For peers on this host, and for the others. With none for the others, sockets stay on loopback. */
    enum rw_transport_kind inside;
    enum rw_transport_kind between;
    /* A network interface or libfabric domain, and a libfabric provider. NULL chooses. */
    const char *device;
    const char *provider;
    /* Up to the first, a message is one frame; up to the second, a stream of them. 0 is the transport's own.
     */
    uint32_t eager_limit;
    uint32_t rendezvous_above;
    /* From the first use of a peer until it has answered. 0 is 30 s. */
    uint32_t connect_timeout_ms;
    bool is_thread_safe;
    bool avoids_single_copy;
    /* Gives up the processor whenever a poll finds nothing: for more ranks than cores. */
    bool yields;
    /* With that, it sleeps for a moment too, so that a rank that waits takes next to no processor. */
    bool naps;
    enum rw_fault fault;
    /* The largest message that RW_FAULT_SIZE_BOUNDARY delivers, or 0 for 8 KiB. */
    uint32_t fault_above;
    rw_lookup *lookup;
    void *lookup_context;
    /* A fresh segment, or NULL to keep telemetry in private memory. */
    struct rw_segment *segment;
};

struct rw_completion {
    void *context;
    /* The message's length, even where it was truncated. */
    uint32_t bytes;
    uint32_t tag;
    int32_t peer;
    enum rw_status status;
};

/* What one transport is really using. The texts live as long as the core. */
struct rw_route {
    const char *transport;
    const char *device;
    const char *provider;
    /* Peers that it has connected, and how many of them the kernel lets it copy from directly. */
    uint32_t peers;
    uint32_t single_copy_peers;
};

struct rw_core;
struct rw_cq;

/* These two return NULL, and fill in the error, on failure. A queue lives as long as its core. */
struct rw_core *rw_core_open(const struct rw_core_options *options, struct rw_error *error);
struct rw_cq *rw_cq_open(struct rw_core *core, const char *name, uint32_t capacity, struct rw_error *error);

void rw_core_address(const struct rw_core *core, struct rw_packed_address *address);

/* Returns how many of the two routes it filled in. */
int rw_core_routes(struct rw_core *core, struct rw_route routes[2]);

/* Connects every peer now, instead of at its first transfer. The error is that of the first that failed. */
enum rw_status rw_core_connect_all(struct rw_core *core, struct rw_error *error);

/* Gives up on a peer, and fails its open transfers. */
void rw_core_drop(struct rw_core *core, int32_t peer);

/*
 * Lets the next transfer with a peer that was given up make a new connection, once the peer has done the
 * same. The old one's completions must have been taken. Returns false where there was no connection, and over
 * ofi, whose old packets could still arrive.
 */
bool rw_core_forget(struct rw_core *core, int32_t peer);

/*
 * Pings a connected peer, unless an earlier ping is unanswered, and returns how many ms that one has been. A
 * peer answers whenever it makes progress, whatever it waits for.
 */
uint64_t rw_core_ping(struct rw_core *core, int32_t peer);

/*
 * Each post ends as one completion, and its buffers (and `parts`) belong to the core until then. The place
 * for that completion is taken here, so a queue cannot overflow: a full one answers RW_AGAIN. Tags are below
 * 2^31.
 */
enum rw_status rw_send(struct rw_cq *cq, int32_t peer, uint32_t tag, const void *buffer, size_t bytes,
                       void *context);
enum rw_status rw_send_parts(struct rw_cq *cq, int32_t peer, uint32_t tag, const struct iovec *parts,
                             int part_count, void *context);
enum rw_status rw_receive(struct rw_cq *cq, int32_t peer, uint32_t tag, void *buffer, size_t bytes,
                          void *context);

/*
 * Waits until `count` completions are ready, one has failed or the time is up, and then takes up to `count`.
 * Returns how many it took. error->status is RW_OK only if it took `count` and all succeeded. `completions`
 * may be NULL. One thread at a time may wait on a queue.
 */
uint32_t rw_cq_wait(struct rw_cq *cq, struct rw_completion *completions, uint32_t count, uint32_t timeout_ms,
                    struct rw_error *error);

/* Moves what can move, and answers peers that connect. Never blocks. */
void rw_core_progress(struct rw_core *core);

/* Abandons open transfers, and waits for each peer to disconnect. The core is freed whatever it returns.
 */
enum rw_status rw_core_close(struct rw_core *core, uint32_t timeout_ms, struct rw_error *error);

#endif
