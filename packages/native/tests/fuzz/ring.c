/* Any bytes as the lines of a shared-memory ring: no payload may lie outside its line or ring. */
#include "transport/shm/ring.h"

#include <stdlib.h>

static struct rw_ring ring;

static bool lies_within(const unsigned char *payload, uint32_t bytes, const void *start, size_t length)
{
    uintptr_t offset = (uintptr_t)payload - (uintptr_t)start;
    return offset <= length && bytes <= length - offset;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* From near the end, so that a short input wraps around. */
    struct rw_ring_reader reader = {&ring, {RW_RING_WORDS - RW_LINE_WORDS, RW_RING_BYTES - RW_LINE_BYTES}};
    memset(ring.words, 0, sizeof ring.words);
    for (size_t word = 0; word < size / RW_WORD_BYTES && word < RW_RING_WORDS; word++)
        memcpy(rw_ring_word(&ring, reader.read.words + word), data + word * RW_WORD_BYTES, RW_WORD_BYTES);

    for (int count = 0; count < 2 * RW_RING_WORDS; count++) {
        struct rw_frame frame;
        uint64_t header = rw_ring_peek(&reader);
        uint64_t start = reader.read.words;
        const unsigned char *payload = header ? rw_ring_take(&reader, header, &frame) : NULL;
        if (!payload)
            break;
        size_t line_bytes = rw_line_words_left(start) * RW_WORD_BYTES;
        if (reader.read.words <= start ||
            !(lies_within(payload, frame.bytes, rw_ring_word(&ring, start), line_bytes) ||
              lies_within(payload, frame.bytes, ring.bytes, sizeof ring.bytes)))
            abort();
    }
    return 0;
}
