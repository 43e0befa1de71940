/*
 * Reads a segment that may be truncated, garbled, or stopped in the middle of a write. It copies with pread,
 * since a mapping of a truncated file would kill the reader, checks every field, and never retries.
 *
 * The result is JSON, so that no other language needs to know the layout. src/segment-schema.ts has its
 * shape.
 */
#ifndef RW_TELEMETRY_READER_H
#define RW_TELEMETRY_READER_H

#include <stddef.h>
#include <stdint.h>

enum rw_read_scope {
    /* The header, and each thread's current call. */
    RW_READ_SUMMARY,
    RW_READ_TABLES,
    /* Only the queues and the callbacks, which change while a thread stays in its call. */
    RW_READ_PROGRESS,
    /* The last collectives that the rank entered, oldest first. */
    RW_READ_COLLECTIVES,
    /* Only the channels' counts. Each is right by itself, but they are not of one moment. */
    RW_READ_COUNTS,
};

enum {
    /* `output` holds the cause. */
    RW_READ_FAILED = -1,
    /* The rank was in the middle of changing its tables, and they did not make sense. */
    RW_READ_TORN = -2,
};

/* Returns the length of the JSON in `output`, or one of the values above. */
__attribute__((visibility("default"))) int32_t rw_segment_read(int fd, enum rw_read_scope scope, char *output,
                                                               size_t output_bytes);

#endif
