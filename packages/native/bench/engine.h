/*
 * What a benchmark runs on: core/ or mpi/, chosen when the program is linked. Failures go to bench_fail.
 * A blocking call is never made while posted transfers are open.
 */
#ifndef RW_BENCH_ENGINE_H
#define RW_BENCH_ENGINE_H

#include "bench/options.h"
#include "bench/world.h"

#include <stddef.h>

enum {
    ENGINE_MAX_POSTED = 2 * BENCH_MAX_WINDOW,
    /* Tags from here on are the engine's own. */
    ENGINE_FIRST_OWN_TAG = 1000,
};

/* First the rank learns who it is, and is pinned; then it opens its transports, on the right memory node. */
void engine_identify(const struct bench_options *options);
void engine_open(const struct bench_options *options);
void engine_close(void);

/* Returns once every rank has started, having connected to none. */
void engine_await_peers(void);
/* Tries every peer, and leaves those that fail to fail again when they are used. */
void engine_connect_all(void);
/* Clears the failure, and gives up the peer with whatever is still posted. */
void engine_recover(int peer);
/* After engine_recover on both ends, lets them connect anew. Returns false where the transport cannot. */
bool engine_reconnect(int peer);

void engine_send(int peer, int tag, const void *buffer, size_t bytes);
void engine_receive(int peer, int tag, void *buffer, size_t bytes);
void engine_post_send(int peer, int tag, const void *buffer, size_t bytes);
void engine_post_receive(int peer, int tag, void *buffer, size_t bytes);
void engine_wait_all(void);
/* The same, for a peer that may be busy with others: the timeout runs only while it gives no sign of life. */
void engine_wait_while_alive(int peer);

void engine_barrier(void);
/* From rank 0. */
void engine_broadcast(void *buffer, size_t bytes);
/* Sums as bench_add does. `scratch` is as long as the others. */
void engine_allreduce(const void *own, void *sum, void *scratch, size_t bytes);
void engine_alltoall(const void *outgoing, void *incoming, size_t bytes_each);

#endif
