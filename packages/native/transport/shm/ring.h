/*
 * One direction of a shared-memory link: a ring of cells, each one cache line, and a ring of bytes for
 * payloads that do not fit a cell. The reader polls the next cell itself, so a small message moves one line
 * between cores. Both ends work out every position for themselves, and never take one from the shared memory.
 */
#ifndef RW_TRANSPORT_SHM_RING_H
#define RW_TRANSPORT_SHM_RING_H

#include "transport/parts.h"
#include "transport/wire.h"

enum {
    RW_LINE_BYTES = 64,
    RW_RING_CELLS = 128,
    RW_RING_INLINE_BYTES = 40,
    RW_RING_BYTES = 48 << 10,
    /* How many cells ahead either end fetches while frames come in a burst. */
    RW_RING_LOOKAHEAD = 4,
    RW_RING_MAX_PAYLOAD = RW_MAX_EAGER_LIMIT,
};

struct rw_cell {
    /* The cell's number in the stream, from 1, written last. */
    _Alignas(RW_LINE_BYTES) uint64_t stamp;
    struct rw_frame frame;
    unsigned char bytes[RW_RING_INLINE_BYTES];
};

/* How much of a stream has been written or read. */
struct rw_ring_position {
    uint64_t cells;
    uint64_t bytes;
};

struct rw_ring {
    struct rw_cell cells[RW_RING_CELLS];
    /* On lines of its own, which the writer looks at only when the ring seems full. */
    _Alignas(2 * RW_LINE_BYTES) struct rw_ring_position read;
    _Alignas(2 * RW_LINE_BYTES) unsigned char bytes[RW_RING_BYTES];
};

struct rw_ring_writer {
    struct rw_ring *ring;
    struct rw_ring_position written;
    struct rw_ring_position known_read;
    /* Frames written since this rank last polled. */
    uint32_t burst;
};

struct rw_ring_reader {
    struct rw_ring *ring;
    struct rw_ring_position read;
};

/* Moves a position past one frame, and returns where its payload is. A payload never wraps around. */
static inline unsigned char *rw_ring_advance(struct rw_ring *ring, struct rw_ring_position *position,
                                             uint32_t bytes)
{
    struct rw_cell *cell = &ring->cells[position->cells++ % RW_RING_CELLS];
    if (bytes <= RW_RING_INLINE_BYTES)
        return cell->bytes;
    uint64_t offset = position->bytes % RW_RING_BYTES;
    if (offset + bytes > RW_RING_BYTES) {
        position->bytes += RW_RING_BYTES - offset;
        offset = 0;
    }
    position->bytes += ((uint64_t)bytes + RW_LINE_BYTES - 1) / RW_LINE_BYTES * RW_LINE_BYTES;
    return ring->bytes + offset;
}

static inline bool rw_ring_fits(struct rw_ring_position written, struct rw_ring_position read)
{
    return written.cells - read.cells <= RW_RING_CELLS && written.bytes - read.bytes <= RW_RING_BYTES;
}

/* Compilers use x86's own instruction for this only when told which processor they build for. */
static inline void rw_fetch_for_writing(const struct rw_cell *cell)
{
#ifdef __x86_64__
    __asm__("prefetchw %0" : : "m"(*cell));
#else
    __builtin_prefetch(cell, 1);
#endif
}

/*
 * Field by field. One wide load of fields that were just stored has to wait until all earlier stores are
 * done, and among those is the last frame's, whose cache line is still on its way from the other core.
 */
static inline void rw_frame_copy(volatile struct rw_frame *to, const struct rw_frame *from)
{
    to->type = from->type;
    to->flags = from->flags;
    to->credit = from->credit;
    to->bytes = from->bytes;
    to->label = from->label;
    to->extent = from->extent;
}

/* Returns false if there is no room. */
static inline bool rw_ring_write(struct rw_ring_writer *writer, const struct rw_frame *frame,
                                 const struct iovec *parts, int part_count)
{
    struct rw_ring *ring = writer->ring;
    struct rw_cell *cell = &ring->cells[writer->written.cells % RW_RING_CELLS];
    struct rw_ring_position after = writer->written;
    unsigned char *payload = rw_ring_advance(ring, &after, frame->bytes);
    if (!rw_ring_fits(after, writer->known_read)) {
        /* The reader has finished with everything before these. */
        writer->known_read.cells = __atomic_load_n(&ring->read.cells, __ATOMIC_ACQUIRE);
        writer->known_read.bytes = __atomic_load_n(&ring->read.bytes, __ATOMIC_ACQUIRE);
        if (!rw_ring_fits(after, writer->known_read))
            return false;
    }
    rw_parts_gather(payload, parts, part_count);
    rw_frame_copy(&cell->frame, frame);
    /* A reader that sees the stamp sees the frame and its payload. */
    __atomic_store_n(&cell->stamp, after.cells, __ATOMIC_RELEASE);
    writer->written = after;
    /* After a lone message this would take a line from the reader that it is about to poll. */
    if (++writer->burst > 1)
        rw_fetch_for_writing(&ring->cells[(after.cells + RW_RING_LOOKAHEAD) % RW_RING_CELLS]);
    return true;
}

/* Copies the next frame out, where the peer cannot change it any more. Returns false if there is none. */
static inline bool rw_ring_peek(const struct rw_ring_reader *reader, struct rw_frame *frame)
{
    const struct rw_cell *cell = &reader->ring->cells[reader->read.cells % RW_RING_CELLS];
    if (__atomic_load_n(&cell->stamp, __ATOMIC_ACQUIRE) != reader->read.cells + 1)
        return false;
    *frame = cell->frame;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return true;
}

/* Gives the writer back the room of all that has been read. */
static inline void rw_ring_release(const struct rw_ring_reader *reader)
{
    __atomic_store_n(&reader->ring->read.bytes, reader->read.bytes, __ATOMIC_RELEASE);
    __atomic_store_n(&reader->ring->read.cells, reader->read.cells, __ATOMIC_RELEASE);
}

#endif
