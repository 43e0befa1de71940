/*
 * Any bytes as a hello, and then as a peer's stream, into a real core with transfers open at every stage.
 * The first byte says how the stream is cut up, and how often the link is full.
 */
#include "transport/connect.h"
#include "transport/parts.h"
#include "transport/tcp/stream.h"

#include <stdlib.h>

enum {
    TRANSFERS = 8
};

static const size_t SIZES[TRANSFERS] = {0, 8, 100, 300, 0, 8, 100, 300};
static uint8_t refusals;

static bool find_no_address(void *context, int32_t peer, struct rw_packed_address *address)
{
    (void)context;
    (void)peer;
    (void)address;
    return false;
}

/* Reads the payload, so that the sanitizer sees any that lies outside a buffer. */
static enum rw_status discard(struct rw_link *link, const struct rw_frame *frame, const struct iovec *parts,
                              int count)
{
    static unsigned char sink[1024];
    (void)link;
    (void)frame;
    refusals = (uint8_t)(refusals >> 1 | refusals << 7);
    rw_parts_gather(sink, parts, count);
    return refusals & 1 ? RW_AGAIN : RW_OK;
}

static void ignore(struct rw_link *link)
{
    (void)link;
}

static void check_hello(struct rw_core *core, const uint8_t *data, size_t size)
{
    struct rw_hello hello = {0};
    memcpy(&hello, data, size < sizeof hello ? size : sizeof hello);
    /* The secrets cannot be guessed, which is what they are for. */
    hello.run ^= core->address.run;
    hello.destination_secret ^= core->address.secret;
    rw_connect_check_hello(core->transports[0], &hello, NULL);
}

static void feed(struct rw_core *core, struct rw_stream *stream, const uint8_t *data, size_t size,
                 size_t step)
{
    for (size_t done = 0; done < size && stream->link.is_open; done += step) {
        size_t length = size - done < step ? size - done : step;
        memcpy(stream->input + stream->kept_bytes, data + done, length);
        rw_stream_parse(stream, length);
        rw_core_progress(core);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct rw_transport_ops OPS = {
        .name = "fuzz", .data_limit = 64, .zero_copy_from = 200, .send = discard, .hang_up = ignore};
    static struct rw_stream stream;
    struct rw_error error;
    struct rw_core_options options = {.run = "",
                                      .host = "",
                                      .size = 3,
                                      .inside = RW_TRANSPORT_SHM,
                                      .eager_limit = 16,
                                      .rendezvous_above = 99,
                                      .lookup = find_no_address};
    struct rw_core *core = size > 0 ? rw_core_open(&options, &error) : NULL;
    if (!core)
        return 0;
    check_hello(core, data, size);

    struct rw_cq *cq = rw_cq_open(core, "fuzz", 2 * TRANSFERS, &error);
    void *buffers[TRANSFERS];
    for (uint32_t index = 0; index < TRANSFERS; index++) {
        buffers[index] = calloc(1, SIZES[index] + !SIZES[index]);
        if (index < TRANSFERS / 2)
            rw_receive(cq, 1, index, buffers[index], SIZES[index], NULL);
        else
            rw_send(cq, 1, index, buffers[index], SIZES[index], NULL);
    }
    struct rw_transport transport = {.ops = &OPS, .core = core, .is_polled = true};
    stream = (struct rw_stream){.link.transport = &transport};
    refusals = data[0] >> 4;
    rw_connect_establish(&stream.link, &(struct rw_hello){.source = 1, .window = RW_MIN_WINDOW});
    feed(core, &stream, data + 1, size - 1, 1 + 7 * (data[0] & 15));

    /* Late receives take what is unexpected. Whatever happened, each post ends as exactly one completion. */
    for (uint32_t index = 0; index < TRANSFERS / 2; index++)
        rw_receive(cq, 1, index, buffers[index], SIZES[index], NULL);
    rw_core_drop(core, 1);
    if (rw_cq_wait(cq, NULL, cq->open, 0, &error) != TRANSFERS + TRANSFERS / 2)
        abort();
    rw_core_close(core, 0, &error);
    for (uint32_t index = 0; index < TRANSFERS; index++)
        free(buffers[index]);
    return 0;
}
