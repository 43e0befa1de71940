/* The shared-memory ring by itself. Both ends use one mapping here, so ThreadSanitizer checks their ordering.
 */
#include "tests/check.h"
#include "transport/shm/ring.h"

#include <pthread.h>
#include <sched.h>

enum {
    STREAM_FRAMES = 20000
};

static struct rw_ring ring;
static struct rw_ring_writer writer;
static struct rw_ring_reader reader;

static void start_ring(void)
{
    memset(&ring, 0, sizeof ring);
    writer = (struct rw_ring_writer){.ring = &ring};
    reader = (struct rw_ring_reader){.ring = &ring};
}

static struct rw_frame message_of(uint32_t bytes)
{
    return (struct rw_frame){.type = RW_FRAME_MESSAGE, .bytes = bytes, .label = bytes, .extent = bytes};
}

/* Every word of it would pass for a header, in either lap. */
static unsigned char payload_byte(const struct rw_frame *frame, uint32_t index)
{
    return (unsigned char)((frame->label + index) << 2 | RW_RECORD_EVEN_LAP | RW_RECORD_ODD_LAP);
}

static bool write_frame(const struct rw_frame *frame)
{
    static unsigned char payload[RW_RING_MAX_PAYLOAD];
    for (uint32_t index = 0; index < frame->bytes; index++)
        payload[index] = payload_byte(frame, index);
    return rw_ring_write_short(&writer, frame, payload) ||
           rw_ring_write(&writer, frame, &(struct iovec){payload, frame->bytes}, 1);
}

static bool next_frame_is(const struct rw_frame *expected)
{
    struct rw_frame frame = {0};
    uint64_t header = rw_ring_peek(&reader);
    const unsigned char *payload = header ? rw_ring_take(&reader, header, &frame) : NULL;
    bool is_same = payload && memcmp(&frame, expected, sizeof frame) == 0;
    for (uint32_t index = 0; is_same && index < frame.bytes; index++)
        is_same = payload[index] == payload_byte(&frame, index);
    rw_ring_release(&reader);
    return is_same;
}

/* Mostly around the sizes at which the form of a record changes. */
static struct rw_frame random_frame(void)
{
    struct rw_frame frame =
        message_of(check_random_below(200) ? check_random_below(72) >> check_random_below(3)
                                           : check_random_below(RW_RING_MAX_PAYLOAD + 1));
    frame.label = (uint32_t)check_random();
    frame.credit = (uint16_t)check_random();
    frame.flags = (uint8_t)check_random_below(RW_FLAG_LIMIT);
    if (check_random_below(4) == 0) {
        frame.type = (uint8_t)(RW_FRAME_MESSAGE + check_random_below(RW_FRAME_BYE));
        frame.extent = (uint32_t)check_random();
    }
    return frame;
}

static void each_frame_is_visible_at_once_and_nothing_after_it(void)
{
    start_ring();
    for (int count = 0; count < STREAM_FRAMES; count++) {
        struct rw_frame frame = random_frame();
        writer.is_in_burst = check_random_below(8) > 0;
        if (!CHECK(write_frame(&frame) && next_frame_is(&frame) && rw_ring_peek(&reader) == 0))
            return;
    }
}

static void a_burst_shares_lines_and_a_full_ring_loses_nothing(void)
{
    /* The first of a burst has a line to itself. */
    static const uint32_t BYTES_AND_FRAMES_A_LINE[][2] = {{0, 8}, {8, 4}, {24, 2}, {25, 1}, {56, 1}, {64, 1}};
    for (size_t row = 0; row < sizeof BYTES_AND_FRAMES_A_LINE / sizeof *BYTES_AND_FRAMES_A_LINE; row++) {
        struct rw_frame frame = message_of(BYTES_AND_FRAMES_A_LINE[row][0]);
        uint32_t count = 0;
        start_ring();
        while (write_frame(&frame))
            count++;
        CHECK_EQUAL(count, 1 + (RW_RING_LINES - 1) * BYTES_AND_FRAMES_A_LINE[row][1]);
        while (count > 0 && next_frame_is(&frame))
            count--;
        CHECK_EQUAL(count, 0);
        CHECK_EQUAL(rw_ring_peek(&reader), 0);
    }
}

static void a_record_that_runs_past_its_line_or_ring_is_refused(void)
{
    struct rw_frame frame;
    struct rw_frame too_long = message_of(RW_SHORT_RECORD_BYTES + 1);
    struct rw_frame too_large = message_of(RW_RING_MAX_PAYLOAD + 1);
    start_ring();
    CHECK(!rw_ring_take(&reader, rw_record_header(&too_long, true), &frame));
    ring.words[1] = rw_record_lengths(&too_large);
    CHECK(!rw_ring_take(&reader, rw_record_header(&too_large, false), &frame));
    reader.read.words = RW_RING_WORDS - 1;
    CHECK(!rw_ring_take(&reader, rw_record_header(&(struct rw_frame){.type = RW_FRAME_BYE}, false), &frame));
}

static struct rw_frame stream[STREAM_FRAMES];

static void *write_stream(void *unused)
{
    for (int index = 0; index < STREAM_FRAMES; index++) {
        writer.is_in_burst = index % 37 > 0;
        while (!write_frame(&stream[index]))
            sched_yield();
    }
    return unused;
}

static void a_reader_beside_the_writer_gets_every_frame_whole(void)
{
    pthread_t thread;
    int whole = 0;
    start_ring();
    for (int index = 0; index < STREAM_FRAMES; index++)
        stream[index] = random_frame();
    REQUIRE(pthread_create(&thread, NULL, write_stream, NULL) == 0);
    for (int index = 0; index < STREAM_FRAMES; index++) {
        while (!rw_ring_peek(&reader))
            sched_yield();
        whole += next_frame_is(&stream[index]);
    }
    pthread_join(thread, NULL);
    CHECK_EQUAL(whole, STREAM_FRAMES);
}

int main(void)
{
    RUN(each_frame_is_visible_at_once_and_nothing_after_it);
    RUN(a_burst_shares_lines_and_a_full_ring_loses_nothing);
    RUN(a_record_that_runs_past_its_line_or_ring_is_refused);
    RUN(a_reader_beside_the_writer_gets_every_frame_whole);
    return check_finish();
}
