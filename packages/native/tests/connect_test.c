/* Connecting and disconnecting when peers are late, absent or silent. */
#include "tests/check.h"
#include "tests/cluster.h"

#include <string.h>

static struct rw_error error;

static void close_rank(int rank)
{
    rw_core_close(cluster[rank].core, 0, &error);
    cluster[rank].core = NULL;
}

/* For a transfer that only rank 0's own attempts can end. Unlike cluster_complete, it sleeps between them. */
static struct rw_completion await_failure(void)
{
    struct rw_completion completion = {0};
    CHECK_EQUAL(rw_cq_wait(cluster[0].cq, &completion, 1, CLUSTER_TIMEOUT_MS, &error), 1);
    return completion;
}

/* The unreachable-peer incident. */
static void an_unreachable_peer_fails_its_own_transfers_by_name_and_no_others(void)
{
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        struct rw_core_options options = *transport;
        /* libfabric's providers keep trying by themselves, and never tell. */
        options.connect_timeout_ms = transport->inside == RW_TRANSPORT_OFI ? 3000 : 0;
        cluster_open(options, "aaa");
        cluster_exchange(0, 1);
        close_rank(2);
        rw_send(cluster[0].cq, 2, 0, NULL, 0, NULL);
        rw_receive(cluster[0].cq, 2, 0, NULL, 0, NULL);
        for (int count = 0; count < 2; count++) {
            CHECK_EQUAL(await_failure().status, RW_UNREACHABLE);
            CHECK_EQUAL(error.peer, 2);
            CHECK_CONTAINS(error.text, "rank 2 on na cannot be reached");
        }
        CHECK(cluster_queue(0, "handshakes")->retries > 0);
        CHECK(cluster_count_events(0, "connect-failed") > 0);
        cluster_exchange(1, 0);
        cluster_close();
    }
}

static const struct rw_callback *callback_of(int rank, const char *transport)
{
    const struct rw_callback *callbacks = cluster[rank].segment->callbacks;
    return &callbacks[strcmp(callbacks[0].transport, transport) != 0];
}

/* The unregistered-progress incident: a transport with no use at the start is chosen later, for a remote
 * peer. */
static void a_transport_is_polled_from_its_first_endpoint_on(void)
{
    cluster_open((struct rw_core_options){.inside = RW_TRANSPORT_SHM, .between = RW_TRANSPORT_TCP}, "aab");
    cluster_exchange(0, 1);
    CHECK(callback_of(0, "shm")->registered);
    CHECK(!callback_of(0, "tcp")->registered);

    cluster_exchange(2, 0);
    CHECK(callback_of(0, "tcp")->registered);
    CHECK(callback_of(0, "tcp")->events > 0);
    CHECK(!callback_of(2, "shm")->registered);

    struct rw_route routes[2];
    CHECK_EQUAL(rw_core_routes(cluster[0].core, routes), 2);
    CHECK(routes[0].peers == 1 && routes[1].peers == 1);
    CHECK_CONTAINS(routes[1].device, "lo");
    cluster_close();
}

/* Its second half. */
static void teardown_ends_at_its_deadline_and_names_the_silent_peer(void)
{
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        cluster_open(*transport, "aa");
        cluster_exchange(0, 1);
        CHECK_EQUAL(rw_core_close(cluster[0].core, 20, &error), RW_TIMED_OUT);
        CHECK_CONTAINS(error.text, "rank 1 on na did not disconnect within 20 ms");
        cluster[0].core = NULL;
        CLUSTER_UNTIL(cluster_count_events(1, "closed") + cluster_count_events(1, "lost") == 1);
        cluster_close();
    }
}

/* The address-race incident; connect_threads_test.c has its threads. */
static void a_late_or_torn_address_is_waited_out(void)
{
    cluster_open(cluster_transports()[0], "aa");
    cluster[1].hides_address = true;
    rw_send(cluster[0].cq, 1, 0, NULL, 0, NULL);
    CHECK_EQUAL(rw_cq_wait(cluster[0].cq, NULL, 1, 10, &error), 0);
    CHECK_CONTAINS(error.text, "is not connected yet");

    cluster[1].address.bytes[20] ^= 1;
    cluster[1].hides_address = false;
    CLUSTER_UNTIL(cluster_count_events(0, "address-invalid") > 0);
    cluster[1].address.bytes[20] ^= 1;
    CHECK_EQUAL(cluster_complete(0, &error).status, RW_OK);
    cluster_close();
}

static void an_address_that_stays_bad_is_named_with_its_fault(void)
{
    static const char *const FAULTS[] = {"is empty", "fails its checksum", "has the wrong length",
                                         "another rank"};
    cluster_open(cluster_transports()[0], "aaaaa");
    cluster[1].address.length = 0;
    cluster[2].address.bytes[100] ^= 1;
    cluster[3].address.length--;
    cluster[4].address = cluster[0].address;
    for (int peer = 1; peer <= 4; peer++)
        rw_send(cluster[0].cq, peer, 0, NULL, 0, NULL);
    for (int count = 0; count < 4; count++) {
        struct rw_completion completion = await_failure();
        CHECK_EQUAL(completion.status, RW_BAD_ADDRESS);
        CHECK_CONTAINS(error.text, FAULTS[completion.peer - 1]);
    }
    cluster_close();
}

static void a_peer_with_no_address_or_no_answer_is_given_up_in_time(void)
{
    cluster_open((struct rw_core_options){.inside = RW_TRANSPORT_TCP, .connect_timeout_ms = 50}, "aaa");
    cluster[1].hides_address = true;
    CHECK_EQUAL(rw_core_connect_all(cluster[0].core, &error), RW_BAD_ADDRESS);
    CHECK_CONTAINS(error.text, "rank 1 has given no address within 50 ms");
    rw_send(cluster[0].cq, 2, 0, NULL, 0, NULL);
    CHECK_EQUAL(cluster_complete(0, &error).status, RW_UNREACHABLE);
    CHECK_CONTAINS(error.text, "rank 2 on na");
    cluster_close();
}

/* Part of the duplicate-handshake incident; handshake_test.c has the rest. */
static void ranks_that_connect_to_each_other_at_once_end_with_one_connection(void)
{
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        for (int round = 0; round < (transport->inside == RW_TRANSPORT_OFI ? 3 : 30); round++) {
            cluster_open(*transport, "aa");
            int first = (int)check_random_below(2);
            rw_send(cluster[first].cq, !first, 0, NULL, 0, NULL);
            rw_send(cluster[!first].cq, first, 0, NULL, 0, NULL);
            for (int step = 0; step < 6; step++)
                rw_core_progress(cluster[check_random_below(2)].core);
            for (int rank = 0; rank < 2; rank++)
                CHECK_EQUAL(cluster_complete(rank, &error).status, RW_OK);
            cluster_exchange(0, 1);
            cluster_exchange(1, 0);
            for (int rank = 0; rank < 2; rank++) {
                CHECK_EQUAL(cluster_count_events(rank, "connected") + cluster_count_events(rank, "accepted"),
                            1);
                CHECK_EQUAL(cluster_queue(rank, "handshakes")->errors, 0);
            }
            cluster_close();
        }
    }
}

static void what_a_lost_peer_sent_is_kept_and_the_rest_fails_by_name(void)
{
    static char large[1 << 20];
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        char byte = 0;
        cluster_open(*transport, "aa");
        rw_send(cluster[1].cq, 0, 1, "x", 1, NULL);
        rw_send(cluster[0].cq, 1, 2, large, sizeof large, NULL);
        CLUSTER_UNTIL(cluster_queue(0, "unexpected messages")->depth +
                          cluster_queue(1, "unexpected messages")->depth ==
                      2);
        /* ofi has no connection that could break, so there the peer has to say that it goes. */
        if (transport->inside != RW_TRANSPORT_OFI)
            rw_core_drop(cluster[1].core, 0);
        close_rank(1);

        CHECK_EQUAL(cluster_complete(0, &error).status,
                    transport->inside == RW_TRANSPORT_OFI ? RW_PEER_CLOSED : RW_PEER_LOST);
        CHECK_CONTAINS(error.text, "rank 1 on na ");
        rw_receive(cluster[0].cq, 1, 1, &byte, 1, NULL);
        CHECK_EQUAL(cluster_complete(0, &error).status, RW_OK);
        CHECK_EQUAL(byte, 'x');
        rw_receive(cluster[0].cq, 1, 1, &byte, 1, NULL);
        CHECK(cluster_complete(0, &error).status != RW_OK);
        cluster_close();
    }
}

static void the_last_burst_of_a_peer_lost_over_shm_is_kept_whole(void)
{
    enum {
        BURST = 300
    };
    cluster_open((struct rw_core_options){.inside = RW_TRANSPORT_SHM}, "aa");
    cluster_exchange(0, 1);
    /* Rank 0 has just written and has no receive posted, so a poll would stop at the first of the burst. */
    rw_send(cluster[0].cq, 1, 1, NULL, 0, NULL);
    for (uint64_t number = 0; number < BURST; number++)
        rw_send(cluster[1].cq, 0, 1, &number, sizeof number, NULL);
    rw_core_drop(cluster[1].core, 0);
    rw_core_progress(cluster[0].core);
    CHECK_EQUAL(cluster_count_events(0, "lost"), 1);
    CHECK_EQUAL(cluster_queue(0, "unexpected messages")->depth, BURST);
    cluster_close();
}

/* Whether the kernel answers with a reset or a broken pipe, and so a signal, depends on how far the transfer
 * is. */
static void a_peer_lost_at_any_point_of_a_large_transfer_raises_no_signal(void)
{
    static char buffers[3][32 << 20];
    for (int steps = 0; steps < 8; steps++) {
        cluster_open((struct rw_core_options){.inside = RW_TRANSPORT_TCP}, "aaa");
        cluster_exchange(0, 1);
        rw_send(cluster[0].cq, 1, 0, buffers[0], sizeof *buffers, NULL);
        rw_receive(cluster[1].cq, 0, 0, buffers[1], sizeof *buffers, NULL);
        for (int step = 0; step < steps; step++)
            cluster_progress();
        rw_core_drop(cluster[1].core, 0);
        CHECK_EQUAL(cluster_complete(0, &error).status, RW_PEER_LOST);

        /* Nothing of it is left to go to another peer. */
        buffers[0][0] = (char)(steps + 1);
        rw_send(cluster[0].cq, 2, 0, buffers[0], 1 << 20, NULL);
        rw_receive(cluster[2].cq, 0, 0, buffers[2], 1 << 20, NULL);
        CHECK_EQUAL(cluster_complete(2, &error).status, RW_OK);
        CHECK(memcmp(buffers[0], buffers[2], 1 << 20) == 0);
        cluster_close();
    }
}

static void a_peer_answers_a_ping_only_when_it_makes_progress(void)
{
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        cluster_open(*transport, "aa");
        CHECK_EQUAL(rw_core_ping(cluster[0].core, 1), 0);
        cluster_exchange(0, 1);
        while (rw_core_ping(cluster[0].core, 1) < 20)
            rw_core_progress(cluster[0].core);
        CLUSTER_UNTIL(rw_core_ping(cluster[0].core, 1) == 0);
        cluster_exchange(0, 1);
        cluster_close();
    }
}

static void ranks_that_gave_each_other_up_can_connect_anew(void)
{
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        bool can_forget = transport->inside != RW_TRANSPORT_OFI;
        cluster_open(*transport, "aa");
        cluster_exchange(0, 1);
        CHECK(!rw_core_forget(cluster[0].core, 1));
        for (int rank = 0; rank < 2; rank++) {
            rw_core_drop(cluster[rank].core, 1 - rank);
            CHECK_EQUAL(rw_core_forget(cluster[rank].core, 1 - rank), can_forget);
        }
        if (can_forget)
            cluster_exchange(1, 0);
        cluster_close();
    }
}

int main(void)
{
    RUN(an_unreachable_peer_fails_its_own_transfers_by_name_and_no_others);
    RUN(a_transport_is_polled_from_its_first_endpoint_on);
    RUN(teardown_ends_at_its_deadline_and_names_the_silent_peer);
    RUN(a_late_or_torn_address_is_waited_out);
    RUN(an_address_that_stays_bad_is_named_with_its_fault);
    RUN(a_peer_with_no_address_or_no_answer_is_given_up_in_time);
    RUN(ranks_that_connect_to_each_other_at_once_end_with_one_connection);
    RUN(what_a_lost_peer_sent_is_kept_and_the_rest_fails_by_name);
    RUN(the_last_burst_of_a_peer_lost_over_shm_is_kept_whole);
    RUN(a_peer_lost_at_any_point_of_a_large_transfer_raises_no_signal);
    RUN(a_peer_answers_a_ping_only_when_it_makes_progress);
    RUN(ranks_that_gave_each_other_up_can_connect_anew);
    return check_finish();
}
