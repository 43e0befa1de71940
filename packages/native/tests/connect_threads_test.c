/* The address-race incident: many threads make their first send at once, while the addresses are still
 * arriving. */
#include "tests/check.h"
#include "tests/cluster.h"

#include <pthread.h>

enum {
    RANKS = 3,
    THREADS = 16,
    WORDS = 10000,
};

static pthread_barrier_t start;
static int working_count;

static struct worker {
    int rank;
    uint32_t tag;
    pthread_t thread;
    uint32_t sent[WORDS];
    uint32_t received[RANKS][WORDS];
} workers[RANKS * THREADS];

static void *exchange_with_all(void *argument)
{
    struct worker *worker = argument;
    struct rw_error error;
    /* Eager, pipelined and rendezvous, by turns. */
    size_t words = (size_t[]){1, 3000, WORDS}[worker->tag % 3];
    struct rw_cq *cq = rw_cq_open(cluster[worker->rank].core, "worker", 2 * RANKS, &error);
    worker->sent[words - 1] = (uint32_t)worker->rank * THREADS + worker->tag;
    pthread_barrier_wait(&start);
    for (int step = 1; step < RANKS; step++) {
        int peer = (worker->rank + step) % RANKS;
        CHECK_EQUAL(rw_send(cq, peer, worker->tag, worker->sent, words * sizeof(uint32_t), NULL), RW_OK);
        CHECK_EQUAL(rw_receive(cq, peer, worker->tag, worker->received[peer], sizeof *worker->received, NULL),
                    RW_OK);
    }
    if (worker->tag == THREADS / 2)
        __atomic_store_n(&cluster[worker->rank].hides_address, false, __ATOMIC_RELAXED);

    rw_cq_wait(cq, NULL, 2 * (RANKS - 1), CLUSTER_TIMEOUT_MS, &error);
    CHECK_EQUAL(error.status, RW_OK);
    for (int peer = 0; peer < RANKS; peer++) {
        if (peer != worker->rank)
            CHECK_EQUAL(worker->received[peer][words - 1], (uint32_t)peer * THREADS + worker->tag);
    }
    /* A peer may still need a last word from this rank. */
    __atomic_fetch_sub(&working_count, 1, __ATOMIC_RELAXED);
    while (worker->tag == 0 && __atomic_load_n(&working_count, __ATOMIC_RELAXED) > 0)
        rw_core_progress(cluster[worker->rank].core);
    return NULL;
}

static void sixteen_threads_a_rank_make_one_connection_a_peer(void)
{
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        struct rw_core_options options = *transport;
        options.is_thread_safe = options.yields = true;
        cluster_open(options, "aaa");
        pthread_barrier_init(&start, NULL, RANKS * THREADS);
        working_count = RANKS * THREADS;
        for (int rank = 0; rank < RANKS; rank++)
            cluster[rank].hides_address = true;
        for (int index = 0; index < RANKS * THREADS; index++) {
            workers[index] = (struct worker){.rank = index / THREADS, .tag = (uint32_t)index % THREADS};
            REQUIRE(pthread_create(&workers[index].thread, NULL, exchange_with_all, &workers[index]) == 0);
        }
        for (int index = 0; index < RANKS * THREADS; index++)
            pthread_join(workers[index].thread, NULL);
        pthread_barrier_destroy(&start);

        for (int rank = 0; rank < RANKS; rank++)
            CHECK_EQUAL(cluster_count_events(rank, "connected") + cluster_count_events(rank, "accepted"),
                        RANKS - 1);
        cluster_close();
    }
}

int main(void)
{
    RUN(sixteen_threads_a_rank_make_one_connection_a_peer);
    return check_finish();
}
