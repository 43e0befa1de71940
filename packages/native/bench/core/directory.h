/* Peers' addresses, by way of the agent: a `lookup` line goes out, and "RANK HEX" comes back on stdin. */
#ifndef RW_BENCH_CORE_DIRECTORY_H
#define RW_BENCH_CORE_DIRECTORY_H

#include "transport/core.h"

/* Gives the agent this rank's own address. */
void directory_open(const struct rw_packed_address *own);
void directory_close(void);

/* Asks, unless it has already, and returns whether the answer is there. */
bool directory_has(int32_t peer);

/* Returns once every peer has given its address, or one has taken longer than this. */
void directory_await_all(uint32_t timeout_ms);

/* An answer serves once, so that the core gets a fresh one for each attempt. */
rw_lookup directory_take;

#endif
