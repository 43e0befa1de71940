/*
 * Connecting, on every transport. A hello names the run, both ranks and the attempt, so that one that is
 * stale, repeated or meant for somebody else is dropped. Of two requests that cross, the lower rank's stands.
 */
#ifndef RW_TRANSPORT_CONNECT_H
#define RW_TRANSPORT_CONNECT_H

#include "transport/state.h"

/* Starts attempts that are due, and ends those that are overdue. */
void rw_connect_check_deadlines(struct rw_core *core, uint64_t now_us);

/* Creates the peer's endpoint and starts to connect it. NULL without memory. */
struct rw_endpoint *rw_connect_start(struct rw_core *core, int32_t peer);

/* The rest are for transports. First, the dialling side. */
struct rw_hello rw_connect_request(const struct rw_endpoint *endpoint);
void rw_connect_asked(struct rw_endpoint *endpoint, const struct rw_ends *ends);
/* The attempt is over, and the transport has let go of it. `code` is an errno. */
void rw_connect_failed(struct rw_endpoint *endpoint, const struct rw_ends *ends, int code, const char *cause);

enum rw_decision {
    RW_DECISION_DROP,
    RW_DECISION_CROSSED,
    RW_DECISION_ACCEPT,
};

/*
 * Checks any hello that arrives. A request that is not dropped is to be answered with rw_connect_reply; to
 * accept it, the rank has abandoned its own attempt. A CROSSED reply has ended the attempt that it answers.
 */
enum rw_decision rw_connect_check_hello(struct rw_transport *transport, const struct rw_hello *hello,
                                        const struct rw_ends *ends);
struct rw_hello rw_connect_reply(const struct rw_core *core, const struct rw_hello *request,
                                 enum rw_decision decision);

/* Counts an incoming connection that never gave a hello. */
void rw_connect_refuse_stranger(struct rw_core *core, const struct rw_ends *ends);

/* After an accepted hello. It registers the transport's progress callback too, so no link goes unpolled. */
void rw_connect_establish(struct rw_link *link, const struct rw_hello *hello);

#endif
