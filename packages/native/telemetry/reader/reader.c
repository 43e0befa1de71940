#include "telemetry/reader/reader.h"

#include "telemetry/reader/snapshot.h"

#include <stdlib.h>
#include <string.h>

/* Reads the threads again. If none has moved or is writing, nothing changed since `before` was copied. */
static bool check_stability(struct rw_snapshot *snapshot, const uint64_t *before, bool *is_stable)
{
    struct rw_segment *copy = snapshot->copy;
    uint32_t thread_count = copy->header.thread_count;
    uint32_t phase = copy->header.phase;
    if (!rw_snapshot_copy_summary(snapshot))
        return false;
    *is_stable &= copy->header.thread_count == thread_count && copy->header.phase == phase;
    for (uint32_t slot = 0; slot < thread_count; slot++)
        *is_stable &= copy->threads[slot].version == before[slot] && before[slot] % 2 == 0;
    return true;
}

/* One pread does not order its own bytes, so the threads that are kept come from between two others. */
static bool copy_tables(struct rw_snapshot *snapshot, bool *is_stable)
{
    struct rw_segment *copy = snapshot->copy;
    uint64_t versions[RW_MAX_THREADS] = {0};
    for (uint32_t slot = 0; slot < copy->header.thread_count; slot++)
        versions[slot] = copy->threads[slot].version;

    if (!check_stability(snapshot, versions, is_stable))
        return false;
    struct rw_header header = copy->header;
    struct rw_thread threads[RW_MAX_THREADS];
    memcpy(threads, copy->threads, sizeof threads);
    for (enum rw_section_id section = RW_SECTION_threads + 1; section < RW_SECTION_COUNT; section++) {
        if (!rw_snapshot_copy_section(snapshot, section))
            return false;
    }
    if (!check_stability(snapshot, versions, is_stable))
        return false;
    /* A stub marks an untracked call without moving the version, so the last look at the gaps counts. */
    header.gaps = copy->header.gaps;
    header.untracked_call = copy->header.untracked_call;
    copy->header = header;
    memcpy(copy->threads, threads, sizeof threads);
    return true;
}

static bool copy_scope(struct rw_snapshot *snapshot, enum rw_read_scope scope, bool *is_stable)
{
    if (!rw_snapshot_copy_summary(snapshot))
        return false;
    if (scope == RW_READ_PROGRESS)
        return rw_snapshot_copy_section(snapshot, RW_SECTION_queues) &&
               rw_snapshot_copy_section(snapshot, RW_SECTION_callbacks);
    if (scope == RW_READ_COLLECTIVES)
        return rw_snapshot_copy_section(snapshot, RW_SECTION_collectives);
    if (scope == RW_READ_COUNTS)
        return rw_snapshot_copy_taken_channels(snapshot);
    return scope == RW_READ_SUMMARY || copy_tables(snapshot, is_stable);
}

static bool read_snapshot(struct rw_snapshot *snapshot, enum rw_read_scope scope, bool *is_stable)
{
    struct rw_json *json = &snapshot->json;
    if (!copy_scope(snapshot, scope, is_stable))
        return false;

    rw_json_open(json, NULL, '{');
    if (scope == RW_READ_SUMMARY || scope == RW_READ_TABLES)
        rw_snapshot_write_summary(snapshot);
    if (scope == RW_READ_PROGRESS || scope == RW_READ_TABLES)
        rw_snapshot_write_progress(snapshot);
    if (scope == RW_READ_COLLECTIVES)
        rw_snapshot_write_collectives(snapshot);
    if (scope == RW_READ_COUNTS)
        rw_snapshot_write_counts(snapshot);
    if (scope == RW_READ_TABLES) {
        rw_json_bool(json, "stable", *is_stable);
        rw_snapshot_write_tables(snapshot);
        rw_snapshot_write_connections(snapshot);
    }
    rw_json_close(json, '}');

    if (json->bad_key)
        return rw_snapshot_fail(snapshot, "is garbled: a \"%s\" field is out of range", json->bad_key);
    return !json->is_full || rw_snapshot_fail(snapshot, "does not fit into %zu bytes", json->capacity);
}

int32_t rw_segment_read(int fd, enum rw_read_scope scope, char *output, size_t output_bytes)
{
    /* Kept for the thread's life: most reads touch one page of it, and a fresh one would cost page faults. */
    static _Thread_local struct rw_segment *copy;
    if (!copy)
        copy = aligned_alloc(_Alignof(struct rw_segment), sizeof *copy);

    struct rw_snapshot snapshot = {
        .fd = fd,
        .copy = copy,
        .has_tables = scope == RW_READ_TABLES,
        .json = {.text = output, .capacity = output_bytes},
    };
    bool is_stable = true;
    if (copy ? read_snapshot(&snapshot, scope, &is_stable)
             : rw_snapshot_fail(&snapshot, "cannot be read: out of memory"))
        return (int32_t)snapshot.json.length;
    return is_stable ? RW_READ_FAILED : RW_READ_TORN;
}
