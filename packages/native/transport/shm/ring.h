/*
 * One direction of a shared-memory link: a ring of cache lines that hold records, and a ring of bytes for
 * payloads that do not fit a line. The reader polls the next record itself, so a lone small message moves one
 * line between processors, and those of a burst share lines. Both ends work out every position for
 * themselves, and never take one from the shared memory.
 */
#ifndef RW_TRANSPORT_SHM_RING_H
#define RW_TRANSPORT_SHM_RING_H

#include "transport/parts.h"
#include "transport/processor.h"
#include "transport/shm/record.h"

enum {
    RW_RING_LINES = 128,
    RW_RING_WORDS = RW_RING_LINES * RW_LINE_WORDS,
    RW_RING_BYTES = 48 << 10,
    /*
     * How many lines ahead the writer fetches in a burst: of those with one record, and of those that records
     * share. Further ahead, the reader's prefetcher takes them back before they are written.
     */
    RW_RING_LOOKAHEAD = 4,
    RW_RING_SHARED_LOOKAHEAD = 2,
    RW_RING_MAX_PAYLOAD = RW_MAX_EAGER_LIMIT,
};

/* How much of a stream has been written or read. */
struct rw_ring_position {
    uint64_t words;
    uint64_t bytes;
};

struct rw_ring {
    _Alignas(2 * RW_LINE_BYTES) uint64_t words[RW_RING_WORDS];
    /* On lines of its own, which the writer looks at only when the ring seems full. */
    _Alignas(2 * RW_LINE_BYTES) struct rw_ring_position read;
    _Alignas(2 * RW_LINE_BYTES) unsigned char bytes[RW_RING_BYTES];
};

struct rw_ring_writer {
    struct rw_ring *ring;
    struct rw_ring_position written;
    struct rw_ring_position known_read;
    /* Whether a frame has been written since this rank last polled. */
    bool is_in_burst;
};

struct rw_ring_reader {
    struct rw_ring *ring;
    struct rw_ring_position read;
};

static inline uint64_t *rw_ring_word(struct rw_ring *ring, uint64_t position)
{
    return &ring->words[position % RW_RING_WORDS];
}

/* Tells a record from the one that was in its place a lap earlier, and from a cleared word. */
static inline uint64_t rw_ring_lap(uint64_t position)
{
    return position / RW_RING_WORDS % 2 ? RW_RECORD_ODD_LAP : RW_RECORD_EVEN_LAP;
}

static inline uint64_t rw_line_words_left(uint64_t position)
{
    return RW_LINE_WORDS - position % RW_LINE_WORDS;
}

/* Moves a position in the ring of bytes past a payload, and returns where that is. It never wraps around. */
static inline unsigned char *rw_ring_place_payload(struct rw_ring *ring, uint64_t *position, uint32_t bytes)
{
    uint64_t offset = *position % RW_RING_BYTES;
    if (offset + bytes > RW_RING_BYTES) {
        *position += RW_RING_BYTES - offset;
        offset = 0;
    }
    *position += ((uint64_t)bytes + RW_LINE_BYTES - 1) / RW_LINE_BYTES * RW_LINE_BYTES;
    return ring->bytes + offset;
}

/* A line is written again only once the reader has left it. */
static inline bool rw_ring_line_is_free(const struct rw_ring_writer *writer, uint64_t word)
{
    return word / RW_LINE_WORDS - writer->known_read.words / RW_LINE_WORDS < RW_RING_LINES;
}

static inline bool rw_ring_fits(const struct rw_ring_writer *writer, uint64_t word, uint64_t bytes)
{
    return rw_ring_line_is_free(writer, word) && bytes - writer->known_read.bytes <= RW_RING_BYTES;
}

/* Whether the line of this word is free, and the ring of bytes up to there. */
static inline bool rw_ring_has_room(struct rw_ring_writer *writer, uint64_t word, uint64_t bytes)
{
    if (rw_ring_fits(writer, word, bytes))
        return true;
    /* The reader has finished with everything before these. */
    writer->known_read.words = __atomic_load_n(&writer->ring->read.words, __ATOMIC_ACQUIRE);
    writer->known_read.bytes = __atomic_load_n(&writer->ring->read.bytes, __ATOMIC_ACQUIRE);
    return rw_ring_fits(writer, word, bytes);
}

/*
 * Writes the header of a record whose other words are in place. Only a short one in a burst leaves its line
 * open, and only if another as long would fit, so that padding is rare.
 */
RW_ALWAYS_INLINE void rw_ring_publish(struct rw_ring_writer *writer, uint64_t start, uint32_t words,
                                      uint64_t header)
{
    struct rw_ring *ring = writer->ring;
    uint64_t *record = rw_ring_word(ring, start);
    uint64_t left = rw_line_words_left(start);
    bool is_in_burst = writer->is_in_burst;
    bool shares_line = is_in_burst && !(header & RW_RECORD_IS_LONG) && left >= 2 * (uint64_t)words;
    uint64_t lookahead = shares_line ? RW_RING_SHARED_LOOKAHEAD : RW_RING_LOOKAHEAD;
    if (shares_line) {
        /* What an earlier lap left here may be payload that looks like a header. */
        record[words] = 0;
        writer->written.words = start + words;
    } else {
        header |= RW_RECORD_ENDS_LINE;
        writer->written.words = start + left;
    }
    /* A reader that sees the header sees the record, its payload and the cleared word. */
    __atomic_store_n(record, header | rw_ring_lap(start), __ATOMIC_RELEASE);
    /* After a lone message this would take a line from the reader that it is about to poll. */
    if (is_in_burst && left == RW_LINE_WORDS)
        rw_prefetch_for_writing(rw_ring_word(ring, start + lookahead * RW_LINE_WORDS));
    writer->is_in_burst = true;
}

/* Writes the usual frame with no call: a short message for which there is known to be room. False for any
 * other. */
RW_ALWAYS_INLINE bool rw_ring_write_short(struct rw_ring_writer *writer, const struct rw_frame *frame,
                                          const void *payload)
{
    uint64_t start = writer->written.words;
    uint32_t words = rw_record_words(true, frame->bytes);
    if (!rw_record_is_short(frame) || words > rw_line_words_left(start) ||
        !rw_ring_line_is_free(writer, start))
        return false;
    uint64_t header = rw_record_header(frame, true);
    rw_copy_small(rw_ring_word(writer->ring, start) + 1, payload, frame->bytes);
    rw_ring_publish(writer, start, words, header);
    return true;
}

/* Returns false if there is no room. */
static inline bool rw_ring_write(struct rw_ring_writer *writer, const struct rw_frame *frame,
                                 const struct iovec *parts, int part_count)
{
    struct rw_ring *ring = writer->ring;
    bool is_short = rw_record_is_short(frame);
    uint32_t words = rw_record_words(is_short, frame->bytes);
    uint64_t next = writer->written.words;
    uint64_t start = words <= rw_line_words_left(next) ? next : next + rw_line_words_left(next);
    uint64_t *record = rw_ring_word(ring, start);
    uint64_t bytes = writer->written.bytes;
    void *payload = record + (is_short ? 1 : 2);
    if (!is_short && frame->bytes > RW_LONG_RECORD_BYTES)
        payload = rw_ring_place_payload(ring, &bytes, frame->bytes);
    if (!rw_ring_has_room(writer, start, bytes))
        return false;

    rw_parts_gather(payload, parts, part_count);
    writer->written.bytes = bytes;
    if (!is_short)
        record[1] = rw_record_lengths(frame);
    rw_ring_publish(writer, start, words, rw_record_header(frame, is_short));
    /* A reader that sees the padding sees the record after it. */
    if (start != next)
        __atomic_store_n(rw_ring_word(ring, next), RW_RECORD_PADDING | rw_ring_lap(next), __ATOMIC_RELEASE);
    return true;
}

/* Starts to take from the reader the lines in which the next record and payload will begin. */
static inline void rw_ring_prepare_write(const struct rw_ring_writer *writer)
{
    rw_prefetch_for_writing(rw_ring_word(writer->ring, writer->written.words));
    rw_prefetch_for_writing(writer->ring->bytes + writer->written.bytes % RW_RING_BYTES);
}

static inline uint64_t rw_ring_load_header(const struct rw_ring_reader *reader)
{
    uint64_t position = reader->read.words;
    uint64_t header = __atomic_load_n(rw_ring_word(reader->ring, position), __ATOMIC_ACQUIRE);
    return header & rw_ring_lap(position) ? header : 0;
}

/* The header of the next record, or 0 if it has not been written. */
static inline uint64_t rw_ring_peek(struct rw_ring_reader *reader)
{
    uint64_t header = rw_ring_load_header(reader);
    if (!RW_UNLIKELY(rw_record_is_padding(header)))
        return header;
    reader->read.words += rw_line_words_left(reader->read.words);
    return rw_ring_load_header(reader);
}

/*
 * Copies out the frame of the record with this header, where the peer cannot change it any more, and moves
 * past it. Returns its payload, or NULL if that would lie outside its line or ring.
 */
RW_ALWAYS_INLINE const void *rw_ring_take(struct rw_ring_reader *reader, uint64_t header,
                                          struct rw_frame *frame)
{
    uint64_t start = reader->read.words;
    uint64_t left = rw_line_words_left(start);
    const uint64_t *record = rw_ring_word(reader->ring, start);
    bool is_short = rw_record_read_header(header, frame);
    if (!is_short && left > 1)
        rw_record_read_lengths(__atomic_load_n(record + 1, __ATOMIC_RELAXED), frame);
    uint32_t words = rw_record_words(is_short, frame->bytes);
    if (words > left || frame->bytes > RW_RING_MAX_PAYLOAD)
        return NULL;
    reader->read.words = start + (header & RW_RECORD_ENDS_LINE ? left : words);
    if (is_short)
        return record + 1;
    if (frame->bytes <= RW_LONG_RECORD_BYTES)
        return record + 2;
    return rw_ring_place_payload(reader->ring, &reader->read.bytes, frame->bytes);
}

/* Gives the writer back the room of all that has been read. */
static inline void rw_ring_release(const struct rw_ring_reader *reader)
{
    __atomic_store_n(&reader->ring->read.bytes, reader->read.bytes, __ATOMIC_RELEASE);
    __atomic_store_n(&reader->ring->read.words, reader->read.words, __ATOMIC_RELEASE);
}

#endif
