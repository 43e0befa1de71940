/*
 * A frame as it lies in shared memory: whole words, within one cache line.
 *
 *   short   header, payload              a whole message of up to 56 bytes
 *   long    header, lengths, payload     any other frame; a payload of over 48 bytes is in the ring of bytes
 */
#ifndef RW_TRANSPORT_SHM_RECORD_H
#define RW_TRANSPORT_SHM_RECORD_H

#include "transport/wire.h"

enum {
    RW_LINE_BYTES = 64,
    RW_WORD_BYTES = sizeof(uint64_t),
    RW_LINE_WORDS = RW_LINE_BYTES / RW_WORD_BYTES,
    RW_SHORT_RECORD_BYTES = RW_LINE_BYTES - RW_WORD_BYTES,
    RW_LONG_RECORD_BYTES = RW_LINE_BYTES - 2 * RW_WORD_BYTES,
};

/* A header, from its lowest bit up. */
enum {
    RW_RECORD_EVEN_LAP = 1 << 0,
    RW_RECORD_ODD_LAP = 1 << 1,
    /* The next record starts a new line. */
    RW_RECORD_ENDS_LINE = 1 << 2,
    RW_RECORD_IS_LONG = 1 << 3,
    RW_RECORD_FLAGS_SHIFT = 4,
    RW_RECORD_FLAGS_MASK = 0xf,
    /* A byte: the length of a short record's message, or the type of a long one's frame. */
    RW_RECORD_KIND_SHIFT = 8,
    RW_RECORD_CREDIT_SHIFT = 16,
    RW_RECORD_LABEL_SHIFT = 32,

    /* A header with no frame, where the next record did not fit the rest of the line. */
    RW_RECORD_PADDING = RW_RECORD_IS_LONG | RW_RECORD_ENDS_LINE,
};

_Static_assert(RW_FLAG_LIMIT - 1 <= RW_RECORD_FLAGS_MASK, "a header holds every flag");

static inline bool rw_record_is_short(const struct rw_frame *frame)
{
    return frame->type == RW_FRAME_MESSAGE && frame->bytes == frame->extent &&
           frame->bytes <= RW_SHORT_RECORD_BYTES;
}

static inline uint32_t rw_record_words(bool is_short, uint32_t bytes)
{
    uint32_t payload_words = (bytes + RW_WORD_BYTES - 1) / RW_WORD_BYTES;
    if (is_short)
        return 1 + payload_words;
    return bytes <= RW_LONG_RECORD_BYTES ? 2 + payload_words : 2;
}

static inline uint64_t rw_record_header(const struct rw_frame *frame, bool is_short)
{
    uint64_t kind = is_short ? frame->bytes : frame->type;
    return (is_short ? 0 : RW_RECORD_IS_LONG) | (uint64_t)frame->flags << RW_RECORD_FLAGS_SHIFT |
           kind << RW_RECORD_KIND_SHIFT | (uint64_t)frame->credit << RW_RECORD_CREDIT_SHIFT |
           (uint64_t)frame->label << RW_RECORD_LABEL_SHIFT;
}

static inline uint64_t rw_record_lengths(const struct rw_frame *frame)
{
    return (uint64_t)frame->extent << 32 | frame->bytes;
}

static inline bool rw_record_is_padding(uint64_t header)
{
    return (header & ~(uint64_t)(RW_RECORD_EVEN_LAP | RW_RECORD_ODD_LAP)) == RW_RECORD_PADDING;
}

/* Returns whether the record is short. The frame of a long one still lacks its lengths. */
static inline bool rw_record_read_header(uint64_t header, struct rw_frame *frame)
{
    bool is_short = !(header & RW_RECORD_IS_LONG);
    uint8_t kind = (uint8_t)(header >> RW_RECORD_KIND_SHIFT);
    frame->type = is_short ? RW_FRAME_MESSAGE : kind;
    frame->flags = header >> RW_RECORD_FLAGS_SHIFT & RW_RECORD_FLAGS_MASK;
    frame->credit = (uint16_t)(header >> RW_RECORD_CREDIT_SHIFT);
    frame->bytes = frame->extent = is_short ? kind : 0;
    frame->label = (uint32_t)(header >> RW_RECORD_LABEL_SHIFT);
    return is_short;
}

static inline void rw_record_read_lengths(uint64_t lengths, struct rw_frame *frame)
{
    frame->bytes = (uint32_t)lengths;
    frame->extent = (uint32_t)(lengths >> 32);
}

#endif
