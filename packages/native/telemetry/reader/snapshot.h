/* A private copy of a segment on its way to JSON, and the pieces that the summary and the tables share. */
#ifndef RW_TELEMETRY_READER_SNAPSHOT_H
#define RW_TELEMETRY_READER_SNAPSHOT_H

#include "telemetry/layout.h"
#include "telemetry/reader/json.h"

struct rw_snapshot {
    int fd;
    /* For a summary, only the header and the threads are filled in. */
    struct rw_segment *copy;
    bool has_tables;
    struct rw_json json;
    /* The segment's first bytes, from which most summaries need nothing more. */
    unsigned char page[RW_SUMMARY_BYTES];
    size_t page_bytes;
};

/* Replaces the output with the cause of a failure. Always returns false. */
__attribute__((format(printf, 2, 3))) bool rw_snapshot_fail(struct rw_snapshot *snapshot, const char *format,
                                                            ...);

/* The header and the threads, which the other two need first. */
bool rw_snapshot_copy_summary(struct rw_snapshot *snapshot);
bool rw_snapshot_copy_section(struct rw_snapshot *snapshot, enum rw_section_id id);
bool rw_snapshot_copy_entries(struct rw_snapshot *snapshot, enum rw_section_id id, uint32_t first,
                              uint32_t count);
/* Leaves the other entries as they were, so only rw_snapshot_write_counts can follow. */
bool rw_snapshot_copy_taken_channels(struct rw_snapshot *snapshot);

void rw_snapshot_write_counts(struct rw_snapshot *snapshot);
void rw_snapshot_write_summary(struct rw_snapshot *snapshot);
void rw_snapshot_write_tables(struct rw_snapshot *snapshot);
void rw_snapshot_write_collectives(struct rw_snapshot *snapshot);
void rw_snapshot_write_progress(struct rw_snapshot *snapshot);
void rw_snapshot_write_connections(struct rw_snapshot *snapshot);

void rw_snapshot_write_call(struct rw_snapshot *snapshot, const char *key, uint32_t call);
void rw_snapshot_write_operation(struct rw_snapshot *snapshot, const char *key,
                                 const struct rw_operation *written);
void rw_snapshot_write_bytes(struct rw_snapshot *snapshot, const char *key, int64_t bytes);
/* Writes null for RW_NONE. */
void rw_snapshot_write_optional(struct rw_snapshot *snapshot, const char *key, int64_t value, int64_t lowest,
                                int64_t highest);

static inline bool rw_snapshot_is_open(const struct rw_snapshot *snapshot, uint32_t request)
{
    uint64_t key = snapshot->copy->request_keys[request];
    return key != 0 && !(key & RW_KEY_SHARED);
}

static inline int32_t rw_snapshot_last_rank(const struct rw_snapshot *snapshot)
{
    return snapshot->copy->header.size - 1;
}

#endif
