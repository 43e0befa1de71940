#include "telemetry/channels.h"
#include "tests/check.h"
#include "tests/scratch_segment.h"

#include <pthread.h>

enum {
    PEERS = 8,
    THREADS = 4,
    /* Each on a tag of its own, and so several times what the table holds. */
    MESSAGES = 4 * RW_MAX_CHANNELS,
};

static struct scratch_segment scratch;

static struct rw_operation message(int32_t peer, int32_t tag)
{
    return (struct rw_operation){.comm = 1, .peer = peer, .tag = tag, .bytes = 8};
}

/* The peer's live channels and its folded totals together. */
static struct rw_peer totals_of(int32_t peer)
{
    struct rw_peer totals = {0};
    for (int index = 0; index < RW_MAX_PEERS; index++) {
        if (scratch.segment->peers[index].key == (uint32_t)peer + 1)
            totals = scratch.segment->peers[index];
    }
    for (int index = 0; index < RW_MAX_CHANNELS; index++) {
        const struct rw_channel *channel = &scratch.segment->channels[index];
        if (channel->owner && channel->peer == peer) {
            totals.sent += channel->sent;
            totals.received += channel->received;
        }
    }
    return totals;
}

static void sends_are_numbered_on_their_own_channel(void)
{
    scratch_segment_open(&scratch, PEERS);
    struct rw_operation first = message(1, 5);
    struct rw_operation other_tag = message(1, 6);
    CHECK_EQUAL(scratch_count_send(&scratch.writer, &first), 1);
    CHECK_EQUAL(scratch_count_send(&scratch.writer, &other_tag), 1);
    CHECK_EQUAL(scratch_count_send(&scratch.writer, &first), 2);
    scratch_segment_close(&scratch);
}

static void *exchange_with_every_peer(void *context)
{
    const struct rw_writer *writer = context;
    for (int32_t tag = 0; tag < MESSAGES; tag++) {
        struct rw_operation operation = message(tag % PEERS, tag);
        rw_thread_begin(writer->thread);
        scratch_count_send(writer, &operation);
        operation.kind = RW_OP_RECEIVE;
        scratch_count_receive(writer, &operation);
        scratch_count_receive(writer, &operation);
        rw_thread_complete(writer->thread);
    }
    return NULL;
}

static void a_channel_with_an_open_receive_is_never_evicted(void)
{
    scratch_segment_open(&scratch, PEERS);
    struct rw_operation awaited = message(1, INT32_MAX);
    struct rw_channel *channel = rw_channel_find(&scratch.writer, &awaited);
    rw_channel_expect(channel, scratch.writer.thread);
    exchange_with_every_peer(&scratch.writer);
    CHECK(rw_channel_is_for(channel, &awaited));

    channel->received++;
    exchange_with_every_peer(&scratch.writer);
    CHECK(!rw_channel_is_for(channel, &awaited));
    CHECK_EQUAL(totals_of(1).received, 1 + 4 * MESSAGES / PEERS);
    scratch_segment_close(&scratch);
}

static void totals_stay_exact_while_threads_evict_channels(void)
{
    scratch_segment_open(&scratch, PEERS);
    struct rw_writer writers[THREADS];
    pthread_t threads[THREADS];
    for (int slot = 0; slot < THREADS; slot++) {
        rw_writer_attach(&writers[slot], scratch.segment, (uint8_t)slot, 100 + slot);
        REQUIRE(pthread_create(&threads[slot], NULL, exchange_with_every_peer, &writers[slot]) == 0);
    }
    for (int slot = 0; slot < THREADS; slot++)
        pthread_join(threads[slot], NULL);

    for (int32_t peer = 0; peer < PEERS; peer++) {
        CHECK_EQUAL(totals_of(peer).sent, THREADS * MESSAGES / PEERS);
        CHECK_EQUAL(totals_of(peer).received, 2 * THREADS * MESSAGES / PEERS);
    }
    CHECK_EQUAL(scratch.segment->header.gaps, 0);
    scratch_segment_close(&scratch);
}

static void the_promised_number_of_peers_fits_and_more_say_so(void)
{
    enum {
        PROMISED_PEERS = 4096
    };
    scratch_segment_open(&scratch, RW_MAX_RANKS);
    for (int32_t tag = 0; tag < MESSAGES; tag++) {
        struct rw_operation operation = message(tag % PROMISED_PEERS, tag);
        scratch_count_send(&scratch.writer, &operation);
    }
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_SUMMARY), "\"gaps\":[]");

    for (int32_t peer = 0; peer < MESSAGES; peer++) {
        struct rw_operation operation = message(peer, 0);
        scratch_count_send(&scratch.writer, &operation);
    }
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_SUMMARY), "\"gaps\":[\"peers-overflow\"]");
    scratch_segment_close(&scratch);
}

static void doubt_covers_only_what_the_receive_could_have_taken(void)
{
    scratch_segment_open(&scratch, PEERS);
    struct rw_operation from_one = message(2, 9);
    rw_channel_mark_doubtful(&scratch.writer, &from_one);
    const char *json = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_CONTAINS(
        json, "{\"peer\":2,\"sent\":0,\"received\":0,\"lowestTag\":9,\"highestTag\":9,\"doubtful\":true}");
    CHECK_CONTAINS(json, "\"gaps\":[]");

    struct rw_operation from_anyone = message(RW_ANY, 9);
    rw_channel_mark_doubtful(&scratch.writer, &from_anyone);
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_SUMMARY), "\"gaps\":[\"receives-lost\"]");
    scratch_segment_close(&scratch);
}

int main(void)
{
    RUN(sends_are_numbered_on_their_own_channel);
    RUN(a_channel_with_an_open_receive_is_never_evicted);
    RUN(totals_stay_exact_while_threads_evict_channels);
    RUN(the_promised_number_of_peers_fits_and_more_say_so);
    RUN(doubt_covers_only_what_the_receive_could_have_taken);
    return check_finish();
}
