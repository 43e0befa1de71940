/* Completion queues, deadlines, and what the core tells the telemetry of them. */
#include "tests/check.h"
#include "tests/cluster.h"

#include <pthread.h>
#include <sched.h>

static struct rw_error error;

static void a_full_queue_refuses_posts_and_loses_nothing(void)
{
    enum {
        CAPACITY = 3
    };
    cluster_open(cluster_transports()[0], "aa");
    cluster_exchange(0, 1);
    struct rw_cq *small = rw_cq_open(cluster[0].core, "small", CAPACITY, &error);
    for (uint32_t tag = 0; tag < CAPACITY; tag++)
        CHECK_EQUAL(rw_send(small, 1, tag, NULL, 0, NULL), RW_OK);
    CHECK_EQUAL(rw_send(small, 1, CAPACITY, NULL, 0, NULL), RW_AGAIN);
    CHECK_EQUAL(rw_receive(small, 1, 0, NULL, 0, NULL), RW_AGAIN);
    CHECK_EQUAL(cluster_queue(0, "small")->depth, CAPACITY);
    CHECK_EQUAL(cluster_queue(0, "small")->retries, 2);

    struct rw_completion completions[CAPACITY];
    CHECK_EQUAL(rw_cq_wait(small, completions, 1, 0, &error), 1);
    CHECK_EQUAL(rw_send(small, 1, CAPACITY, NULL, 0, NULL), RW_OK);
    CHECK_EQUAL(rw_cq_wait(small, completions, CAPACITY, 0, &error), CAPACITY);
    for (uint32_t index = 0; index < CAPACITY; index++)
        CHECK_EQUAL(completions[index].tag, index + 1);
    cluster_close();
}

static void impossible_posts_and_options_are_refused(void)
{
    cluster_open(cluster_transports()[0], "aa");
    CHECK_EQUAL(rw_send(cluster[0].cq, 0, 0, NULL, 0, NULL), RW_INVALID);
    CHECK_EQUAL(rw_send(cluster[0].cq, 2, 0, NULL, 0, NULL), RW_INVALID);
    CHECK_EQUAL(rw_receive(cluster[0].cq, 1, 0, NULL, RW_MAX_MESSAGE_BYTES + 1, NULL), RW_INVALID);
    CHECK_EQUAL(rw_send_parts(cluster[0].cq, 1, 0, (struct iovec[]){{NULL, SIZE_MAX}, {NULL, 2}}, 2, NULL),
                RW_INVALID);
    CHECK_EQUAL(rw_cq_wait(cluster[0].cq, NULL, 1, 0, &error), 0);
    CHECK_EQUAL(error.status, RW_INVALID);
    CHECK(!rw_cq_open(cluster[0].core, "empty", 0, &error));
    CHECK(!rw_core_open(&(struct rw_core_options){.rank = 2, .size = 2}, &error));
    CHECK_CONTAINS(error.text, "no rank 2 of 2");
    cluster_close();
}

static void a_wait_ends_at_its_deadline_and_names_the_peer(void)
{
    char byte;
    cluster_open(cluster_transports()[0], "aa");
    cluster_exchange(0, 1);
    rw_receive(cluster[0].cq, 1, 5, &byte, 1, NULL);
    CHECK_EQUAL(rw_cq_wait(cluster[0].cq, NULL, 1, 5, &error), 0);
    CHECK_EQUAL(error.status, RW_TIMED_OUT);
    CHECK_EQUAL(error.peer, 1);
    CHECK_CONTAINS(error.text, "rank 1 on na has not delivered 1 bytes with tag 5 within 5 ms");

    rw_send(cluster[1].cq, 0, 5, "x", 1, NULL);
    CHECK_EQUAL(cluster_complete(0, &error).status, RW_OK);
    cluster_close();
}

static void *wait_for_one(void *cq)
{
    struct rw_error own_error;
    CHECK_EQUAL(rw_cq_wait(cq, NULL, 1, CLUSTER_TIMEOUT_MS, &own_error), 1);
    return NULL;
}

static void an_idle_wait_publishes_what_it_waits_for(void)
{
    cluster_open(cluster_transports()[0], "aa");
    cluster_exchange(0, 1);
    const struct rw_thread *thread = &cluster[0].segment->threads[0];
    const struct rw_request *request = &cluster[0].segment->requests[0];
    const uint64_t *key = &cluster[0].segment->request_keys[0];
    pthread_t waiter;
    rw_receive(cluster[0].cq, 1, 5, NULL, 0, NULL);
    REQUIRE(pthread_create(&waiter, NULL, wait_for_one, cluster[0].cq) == 0);
    while (__atomic_load_n(key, __ATOMIC_ACQUIRE) == 0 ||
           __atomic_load_n(&thread->version, __ATOMIC_ACQUIRE) % 2 == 1)
        sched_yield();
    CHECK_EQUAL(thread->shape.state, RW_THREAD_BLOCKED);
    CHECK_EQUAL(thread->shape.unknown_requests, 0);
    CHECK_EQUAL(cluster[0].segment->wait_marks[0], thread->version);
    CHECK_EQUAL(request->operation.peer, 1);
    CHECK_EQUAL(request->operation.tag, 5);

    rw_send(cluster[1].cq, 0, 5, NULL, 0, NULL);
    pthread_join(waiter, NULL);
    CHECK_EQUAL(*key, 0);
    CHECK_EQUAL(thread->shape.state, RW_THREAD_OUTSIDE);
    cluster_close();
}

int main(void)
{
    RUN(a_full_queue_refuses_posts_and_loses_nothing);
    RUN(impossible_posts_and_options_are_refused);
    RUN(a_wait_ends_at_its_deadline_and_names_the_peer);
    RUN(an_idle_wait_publishes_what_it_waits_for);
    return check_finish();
}
