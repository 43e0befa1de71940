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
};

void rw_snapshot_write_summary(struct rw_snapshot *snapshot);
void rw_snapshot_write_tables(struct rw_snapshot *snapshot);
void rw_snapshot_write_progress(struct rw_snapshot *snapshot);
void rw_snapshot_write_wiring(struct rw_snapshot *snapshot);

void rw_snapshot_write_call(struct rw_snapshot *snapshot, const char *key, uint16_t call);
void rw_snapshot_write_operation(struct rw_snapshot *snapshot, const char *key,
                                 const struct rw_operation *operation);
/* Writes null for RW_NONE. */
void rw_snapshot_write_optional(struct rw_snapshot *snapshot, const char *key, int64_t value, int64_t lowest,
                                int64_t highest);

static inline int32_t rw_snapshot_last_rank(const struct rw_snapshot *snapshot)
{
    return snapshot->copy->header.size - 1;
}

#endif
