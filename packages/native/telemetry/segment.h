/* Creates a rank's segment, and writes the parts of it that belong to the whole process. */
#ifndef RW_TELEMETRY_SEGMENT_H
#define RW_TELEMETRY_SEGMENT_H

#include "telemetry/layout.h"

#include <stdbool.h>

struct rw_segment_options {
    /* The file goes into directory/run, which the agent has made. */
    const char *directory;
    const char *run;
    const char *world;
    int32_t rank;
    int32_t size;
    /* If not 0, the file is held open on a descriptor above this one. host/deaths.c says why. */
    int launcher_fd;
};

/*
 * Makes a segment of an empty file or memfd, and returns 0 or an errno. All space is allocated here, so that
 * a full /dev/shm cannot fault the rank later.
 */
int rw_segment_map(int fd, const struct rw_segment_options *options, struct rw_segment **segment);

/*
 * The same in a new file. Returns NULL on any trouble, having printed nothing. Where it can, a failure leaves
 * an empty file whose name gives the errno. `reader_fd`, unless it is NULL, gets the file open for reading.
 */
struct rw_segment *rw_segment_create(const struct rw_segment_options *options, int *reader_fd);

/* Leaves the file, which outlives the rank until the agent has read it. */
void rw_segment_unmap(struct rw_segment *segment);

void rw_segment_name_call(struct rw_segment *segment, uint16_t call, const char *name);

/* Once the library is named, records the environment's transport settings. Only a fixed list is taken, since
 * the rest may be secret. */
void rw_segment_record_settings(struct rw_segment *segment, char *const *environment);

/* Only the first counts: an abort goes on to exit. */
void rw_segment_note_exit(struct rw_segment *segment, enum rw_exit_reason_kind kind, int code);

/* Truncates, and leaves the last byte alone: a reader finds the text terminated at every moment. */
void rw_copy_text(char *field, size_t field_bytes, const char *text);

static inline void rw_segment_note_gap(struct rw_segment *segment, enum rw_gap gap)
{
    __atomic_fetch_or(&segment->header.gaps, 1U << gap, __ATOMIC_RELAXED);
}

static inline void rw_segment_note_link(struct rw_segment *segment, enum rw_step_link link)
{
    __atomic_fetch_or(&segment->header.links, 1U << link, __ATOMIC_RELAXED);
}

/* The rank may move messages that its tables do not show, because of the call with this name. */
static inline void rw_segment_note_untracked(struct rw_segment *segment, uint16_t call)
{
    __atomic_store_n(&segment->header.untracked_call, call + 1U, __ATOMIC_RELAXED);
}

/* Raises a field that several threads write to `value`, unless it is higher already. */
static inline void rw_raise(uint32_t *field, uint32_t value)
{
    uint32_t seen = __atomic_load_n(field, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(field, &seen, value, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

#endif
