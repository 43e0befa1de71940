/* The core's records. In thread-safe mode one lock guards them all. */
#ifndef RW_TRANSPORT_STATE_H
#define RW_TRANSPORT_STATE_H

#include "transport/trace.h"
#include "transport/transport.h"

#include <pthread.h>

enum rw_stage {
    /* In the outbox: not begun, being streamed, or serving a request. */
    RW_SEND_QUEUED,
    RW_SEND_STREAMING,
    RW_SEND_SERVING,
    RW_SEND_OFFERED,
    /* The transport still needs its buffer. */
    RW_SEND_LEAVING,
    RW_RECEIVE_POSTED,
    RW_RECEIVE_FILLING,
    RW_RECEIVE_REQUESTED,
    /* The transport fills the buffer by itself, and no frame can complete the receive. */
    RW_RECEIVE_EXPOSED,
};

/* A send or a receive that could not complete at once. */
struct rw_transfer {
    struct rw_transfer *next;
    struct rw_cq *cq;
    /* NULL while the record is free. */
    struct rw_endpoint *endpoint;
    void *context;
    /* For a send in several parts, only the length. */
    struct iovec buffer;
    uint32_t tag;
    uint32_t message_bytes;
    enum rw_stage stage;
    /* The bytes that are on their way. */
    uint32_t offset;
    uint32_t end;

    const struct iovec *parts;
    int part_count;
    /* The send's number on its channel. */
    uint64_t sequence;
    /* The receiver may still ask for some of this send, or read it. */
    bool is_on_offer;
    /* The peer's name for the other half, and its handle for that half's buffer. */
    uint32_t peer_id;
    uint64_t peer_handle;
    /* The start of a receive, which could not be read directly and is still to be asked for. */
    uint32_t unread_bytes;
};

struct rw_transfer_list {
    struct rw_transfer *first;
    /* The link that the next one goes into. */
    struct rw_transfer **end;
};

/* A message that came before its receive. */
struct rw_arrival {
    struct rw_arrival *next;
    /* A MESSAGE, whose bytes follow, or an OFFER. */
    struct rw_frame frame;
    struct rw_body body;
    unsigned char bytes[];
};

/* A frame that steers a transfer, waiting for room on its link. */
struct rw_control {
    struct rw_control *next;
    struct rw_frame frame;
    struct rw_body body;
};

enum rw_endpoint_state {
    /* Waits for the peer's address, or for the time of the next attempt. */
    RW_ENDPOINT_WAITING,
    RW_ENDPOINT_DIALING,
    /* The request has left, so the peer may have accepted it. */
    RW_ENDPOINT_ASKED,
    RW_ENDPOINT_CONNECTED,
    RW_ENDPOINT_ENDED,
};

/* In units of RW_CREDIT_BYTES. It bounds the memory that a peer's unreceived messages can take. */
struct rw_credit {
    /* Sending. */
    uint32_t available;
    uint32_t peer_window;
    bool peer_is_congested;
    /* Receiving: what the peer may still spend, what is to be returned, and what unreceived messages hold. */
    uint32_t granted;
    uint32_t owed;
    uint32_t unreceived;
    bool has_reported_congestion;
};

/* Everything about one peer. There is a second one only after rw_core_forget. */
struct rw_endpoint {
    struct rw_core *core;
    struct rw_link *link;
    int32_t peer;
    enum rw_endpoint_state state;
    uint32_t eager_limit;
    uint32_t rendezvous_above;
    struct rw_credit credit;

    struct rw_transfer_list outbox;
    struct rw_control *controls;
    struct rw_control **controls_end;
    /* The send whose last frame the link has taken only in part. */
    struct rw_transfer *leaving;
    bool is_backlogged;
    struct rw_endpoint *next_backlogged;

    struct rw_transfer_list posted;
    struct rw_arrival *arrivals;
    struct rw_arrival **arrivals_end;
    uint32_t arrival_count;
    /* The message that is coming in: into a receive, or else into an arrival. */
    struct {
        struct rw_transfer *receive;
        struct rw_arrival *arrival;
        unsigned char *cursor;
        uint32_t missing_bytes;
    } incoming;
    struct rw_body body;

    struct {
        struct rw_transport *transport;
        /* The transport's own record of the attempt. */
        void *handshake;
        uint64_t peer_secret;
        uint32_t attempt;
        uint32_t peer_attempt;
        /* When to start the next attempt, or to give up this one. */
        uint64_t due_us;
        uint64_t deadline_us;
        bool was_dialer;
        bool has_awaited_address;
    } dial;
    /* When the ping left that is still to be answered, or 0. */
    uint64_t pinged_us;
    char host[RW_HOST_BYTES];
    /* Why the endpoint ended, or why its last attempt failed. */
    struct rw_error error;
    struct rw_endpoint *next;
};

struct rw_cq {
    struct rw_core *core;
    struct rw_queue *counters;
    uint32_t index;
    uint32_t capacity;
    /* Posts whose completions have not been taken; those that are ready; and those of them that failed. */
    uint32_t open;
    uint32_t ready;
    uint32_t failed;
    /* A ring whose length is a power of two. */
    struct rw_completion *completions;
    uint32_t mask;
    uint32_t head;
    /* Records beyond `used_transfers` have never been touched, and take no memory. */
    struct rw_transfer *transfers;
    struct rw_transfer *free_transfers;
    uint32_t used_transfers;
};

struct rw_core {
    struct rw_core_options options;
    struct rw_trace trace;
    pthread_mutex_t lock;
    /* By rank, and as a list. */
    struct rw_endpoint **endpoints;
    struct rw_endpoint *first_endpoint;
    struct rw_endpoint *first_backlogged;
    uint32_t connecting_count;
    uint32_t connected_count;
    /* The credit that each peer gets. */
    uint32_t window;
    bool is_closing;

    struct rw_transport *transports[2];
    int transport_count;
    /* Those whose progress callbacks are registered. */
    struct rw_transport *polled[2];
    int polled_count;
    uint32_t polls_since_tick;
    uint64_t connections_polled_us;

    struct rw_cq *cqs[RW_MAX_CQS];
    uint32_t cq_count;
    struct rw_address address;
};

static inline void rw_core_lock(struct rw_core *core)
{
    if (core->options.is_thread_safe)
        pthread_mutex_lock(&core->lock);
}

static inline void rw_core_unlock(struct rw_core *core)
{
    if (core->options.is_thread_safe)
        pthread_mutex_unlock(&core->lock);
}

static inline void rw_list_clear(struct rw_transfer_list *list)
{
    list->first = NULL;
    list->end = &list->first;
}

static inline void rw_list_append(struct rw_transfer_list *list, struct rw_transfer *transfer)
{
    transfer->next = NULL;
    *list->end = transfer;
    list->end = &transfer->next;
}

/* Removes the transfer that `link` points to. */
static inline void rw_list_remove(struct rw_transfer_list *list, struct rw_transfer **link)
{
    *link = (*link)->next;
    if (!*link)
        list->end = link;
}

static inline bool rw_transfer_is_send(const struct rw_transfer *transfer)
{
    return transfer->stage < RW_RECEIVE_POSTED;
}

#endif
