/* A real segment in a folder of its own, with the reader that the agent uses. */
#ifndef RW_TESTS_SCRATCH_SEGMENT_H
#define RW_TESTS_SCRATCH_SEGMENT_H

#include "telemetry/reader/reader.h"
#include "telemetry/thread.h"

#include <limits.h>

#define SCRATCH_RUN "run"

struct scratch_segment {
    char folder[64];
    /* The segment, or the file that says why there is none. */
    char file[PATH_MAX];
    int fd;
    struct rw_segment *segment;
    struct rw_writer writer;
    /* What rw_segment_read last returned. */
    int32_t result;
};

/* Makes the folder and, if it can, rank 0's segment with one thread. */
void scratch_segment_open(struct scratch_segment *scratch, int32_t size);
void scratch_segment_close(struct scratch_segment *scratch);

/* Count as the probe does. The first returns the send's number. */
uint64_t scratch_count_send(const struct rw_writer *writer, const struct rw_operation *send);
void scratch_count_receive(const struct rw_writer *writer, const struct rw_operation *receive);

/* The JSON, or the cause of the failure. Good until the next read. */
const char *scratch_segment_read(struct scratch_segment *scratch, enum rw_read_scope scope);

#endif
