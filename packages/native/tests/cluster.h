/* Several ranks of the real core in one process, on loopback, with their addresses in a table that tests can
 * alter. */
#ifndef RW_TESTS_CLUSTER_H
#define RW_TESTS_CLUSTER_H

#include "transport/core.h"

enum {
    CLUSTER_MAX_RANKS = 5,
    CLUSTER_CQ_CAPACITY = 1024,
    /* Only so that a hang becomes a failure. */
    CLUSTER_TIMEOUT_MS = 60000,
};

struct cluster_rank {
    /* NULL once it has been closed. */
    struct rw_core *core;
    struct rw_cq *cq;
    struct rw_segment *segment;
    struct rw_packed_address address;
    bool hides_address;
    /* cluster_progress leaves it out. */
    bool is_frozen;
};

extern struct cluster_rank cluster[CLUSTER_MAX_RANKS];

/* Each way of carrying messages that this machine has, ending with one whose `inside` is none. */
const struct rw_core_options *cluster_transports(void);

/* `hosts` has a letter for each rank, which names its host. */
void cluster_open(struct rw_core_options options, const char *hosts);
/* Closes all ranks at once, and checks that this goes well. */
void cluster_close(void);

void cluster_progress(void);
/* Takes one completion, with all ranks making progress. */
struct rw_completion cluster_complete(int rank, struct rw_error *error);
/* Sends a message, and checks that it arrives. */
void cluster_exchange(int from, int to);

const struct rw_queue *cluster_queue(int rank, const char *name);
int cluster_count_events(int rank, const char *event);

/* Makes progress until the condition holds. The harness ends a test that hangs. */
#define CLUSTER_UNTIL(condition) \
    while (!(condition))         \
    cluster_progress()

#endif
