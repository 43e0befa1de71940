#include "telemetry/channels.h"
#include "telemetry/communicators.h"
#include "telemetry/fabric.h"
#include "tests/check.h"
#include "tests/scratch_segment.h"

#include <string.h>
#include <unistd.h>

enum {
    SIZE = 4,
    CORRUPTIONS = 400,
};

static struct scratch_segment scratch;

static const struct rw_operation SEND = {
    .comm = 0xabc, .bytes = 4096, .peer = 3, .tag = 7, .call = 5, .kind = RW_OP_SEND};

/* Rank 0 is blocked in a send, with an entry in every table. */
static void open_blocked_rank(void)
{
    static struct rw_communicator_table table;
    memset(&table, 0, sizeof table);
    scratch_segment_open(&scratch, SIZE);
    rw_segment_name_call(scratch.segment, SEND.call, "MPI_Send");
    rw_thread_begin(scratch.writer.thread);
    rw_communicator_publish(scratch.segment, &table,
                            &(struct rw_communicator){.id = SEND.comm, .size = SIZE});
    scratch.segment->requests[0] =
        (struct rw_request){.operation = SEND, .order = scratch.writer.thread->recent_count};
    scratch.segment->request_keys[0] = 1;
    rw_queue_add(scratch.segment, "queue");
    rw_connection_record(scratch.segment, &(struct rw_connection_note){"tcp", "connect", RW_MEANS_CONNECTED,
                                                                       3, 0, NULL, "here", "there"});
    scratch_count_send(&scratch.writer, &SEND);
    rw_writer_remember(&scratch.writer, &SEND);
    rw_thread_set_call(scratch.writer.thread, &SEND, RW_THREAD_BLOCKED);
    rw_thread_end(scratch.writer.thread);
}

static void the_summary_has_the_call_and_no_tables(void)
{
    open_blocked_rank();
    const char *json = scratch_segment_read(&scratch, RW_READ_SUMMARY);
    CHECK_CONTAINS(json, "\"size\":4,\"rank\":0");
    CHECK_CONTAINS(json, "\"state\":\"blocked\"");
    CHECK_CONTAINS(json, "{\"kind\":\"send\",\"call\":\"MPI_Send\",\"comm\":\"abc\",\"peer\":3,\"tag\":7,"
                         "\"bytes\":4096,");
    CHECK_LACKS(json, "channels");
    scratch_segment_close(&scratch);
}

static void the_tables_come_back_as_written(void)
{
    open_blocked_rank();
    const char *json = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_CONTAINS(json, "\"stable\":true");
    CHECK_CONTAINS(json, "\"members\":[{\"first\":0,\"count\":4,\"stride\":1}]");
    CHECK_CONTAINS(json, "\"peer\":3,\"tag\":7,\"sent\":1,\"received\":0,\"lastSentBytes\":4096");
    CHECK_CONTAINS(json, "\"awaitedBy\":null,\"active\":true");
    scratch_segment_close(&scratch);
}

static void a_rank_stopped_in_a_write_is_unstable_or_torn_but_not_garbled(void)
{
    open_blocked_rank();
    rw_thread_begin(scratch.writer.thread);
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_TABLES), "\"stable\":false");
    scratch.segment->requests[0].operation.peer = SIZE;
    scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_EQUAL(scratch.result, RW_READ_TORN);

    rw_thread_commit(scratch.writer.thread, RW_THREAD_BLOCKED);
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_TABLES), "garbled: a \"peer\" field");
    CHECK_EQUAL(scratch.result, RW_READ_FAILED);
    scratch_segment_close(&scratch);
}

static void a_request_is_awaited_only_while_its_thread_stays_in_the_call(void)
{
    open_blocked_rank();
    scratch.segment->wait_marks[0] = scratch.writer.thread->version;
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_TABLES),
                   "\"postedBy\":77,\"order\":0,\"awaitedBy\":77");
    rw_thread_begin(scratch.writer.thread);
    rw_thread_commit(scratch.writer.thread, RW_THREAD_BLOCKED);
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_TABLES), "\"awaitedBy\":null");
    scratch_segment_close(&scratch);
}

static void a_truncated_file_is_named_at_every_length(void)
{
    open_blocked_rank();
    for (off_t length = sizeof(struct rw_segment) - 1; length > 0; length /= 2) {
        REQUIRE(ftruncate(scratch.fd, length) == 0);
        CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_TABLES), "is truncated");
        CHECK_EQUAL(scratch.result, RW_READ_FAILED);
    }
    scratch_segment_close(&scratch);
}

static void a_changed_pid_is_garbled(void)
{
    open_blocked_rank();
    scratch.segment->header.identity.pid++;
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_SUMMARY), "its header does not check out");
    scratch_segment_close(&scratch);
}

static void a_small_buffer_is_an_error_and_not_an_overflow(void)
{
    open_blocked_rank();
    char output[64];
    CHECK_EQUAL(rw_segment_read(scratch.fd, RW_READ_TABLES, output, sizeof output), RW_READ_FAILED);
    CHECK_CONTAINS(output, "does not fit into 64 bytes");
    scratch_segment_close(&scratch);
}

/* Most of a segment is empty, so the damage is aimed at the start of each table. */
static unsigned char *pick_byte(struct rw_segment *segment)
{
    void *const tables[] = {&segment->header, &segment->header.rank,  segment->threads,
                            segment->recent,  segment->requests,      segment->channels,
                            segment->peers,   segment->request_keys,  segment->header.sections,
                            segment->queues,  segment->communicators, segment->connections};
    return (unsigned char *)tables[check_random_below(sizeof tables / sizeof *tables)] +
           check_random_below(96);
}

static void any_damage_gives_json_or_a_cause(void)
{
    open_blocked_rank();
    int refusals = 0;
    for (int round = 0; round < CORRUPTIONS; round++) {
        unsigned char *byte = pick_byte(scratch.segment);
        unsigned char original = *byte;
        *byte = (unsigned char)check_random();
        const char *output = scratch_segment_read(&scratch, RW_READ_TABLES);
        if (scratch.result < 0) {
            refusals++;
            CHECK(strstr(output, "is garbled") || strstr(output, "format version") ||
                  strstr(output, "is truncated"));
        } else {
            CHECK(output[0] == '{' && output[scratch.result - 1] == '}');
        }
        *byte = original;
    }
    CHECK(refusals > 0 && refusals < CORRUPTIONS);
    scratch_segment_close(&scratch);
}

int main(void)
{
    RUN(the_summary_has_the_call_and_no_tables);
    RUN(the_tables_come_back_as_written);
    RUN(a_rank_stopped_in_a_write_is_unstable_or_torn_but_not_garbled);
    RUN(a_request_is_awaited_only_while_its_thread_stays_in_the_call);
    RUN(a_truncated_file_is_named_at_every_length);
    RUN(a_changed_pid_is_garbled);
    RUN(a_small_buffer_is_an_error_and_not_an_overflow);
    RUN(any_damage_gives_json_or_a_cause);
    return check_finish();
}
