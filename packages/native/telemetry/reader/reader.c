#include "telemetry/reader/reader.h"

#include "telemetry/hash.h"
#include "telemetry/reader/snapshot.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Replaces the output with the cause of a failure. Always returns false. */
__attribute__((format(printf, 2, 3))) static bool fail(struct rw_snapshot *snapshot, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(snapshot->json.text, snapshot->json.capacity, format, values);
    va_end(values);
    return false;
}

static bool read_bytes(struct rw_snapshot *snapshot, void *into, size_t offset, size_t count)
{
    ssize_t got = pread(snapshot->fd, into, count, (off_t)offset);
    if (got < 0)
        return fail(snapshot, "cannot be read: %s", strerror(errno));
    return (size_t)got == count || fail(snapshot, "is truncated");
}

static bool copy_part(struct rw_snapshot *snapshot, size_t from, size_t to)
{
    return to <= from || read_bytes(snapshot, (char *)snapshot->copy + from, from, to - from);
}

static size_t end_of_threads(const struct rw_header *header)
{
    return offsetof(struct rw_segment, threads) + header->thread_count * sizeof(struct rw_thread);
}

/* The version is judged before the length, since another version may have another. */
static bool copy_header(struct rw_snapshot *snapshot)
{
    const struct rw_header *header = &snapshot->copy->header;
    struct stat file;
    if (fstat(snapshot->fd, &file) != 0 || !S_ISREG(file.st_mode))
        return fail(snapshot, "is not a regular file");
    size_t length = (size_t)file.st_size;

    if (length >= offsetof(struct rw_header, identity)) {
        if (!copy_part(snapshot, 0, length < RW_SUMMARY_BYTES ? length : RW_SUMMARY_BYTES))
            return false;
        if (header->magic != RW_SEGMENT_MAGIC)
            return fail(snapshot, "is garbled: it does not start like a segment");
        if (header->version != RW_SEGMENT_VERSION)
            return fail(
                snapshot,
                "has %s format version %u, and this agent reads version %d; use one rankwatch for both",
                header->version > RW_SEGMENT_VERSION ? "the newer" : "the older", header->version,
                RW_SEGMENT_VERSION);
    }
    if (length < sizeof(struct rw_segment))
        return fail(snapshot, "is truncated: it has %zu of %zu bytes", length, sizeof(struct rw_segment));
    if (header->segment_bytes != sizeof(struct rw_segment) || header->thread_count > RW_MAX_THREADS ||
        header->size < 0 ||
        header->identity_hash != rw_hash_bytes(0, &header->identity, sizeof header->identity))
        return fail(snapshot, "is garbled: its header does not check out");
    return true;
}

/* Reads the threads again. If none has moved or is writing, nothing changed while the tables were copied. */
static bool check_stability(struct rw_snapshot *snapshot, bool *is_stable)
{
    const struct rw_segment *before = snapshot->copy;
    struct {
        struct rw_header header;
        struct rw_thread threads[RW_MAX_THREADS];
    } after;
    if (!read_bytes(snapshot, &after, 0, sizeof after))
        return false;

    *is_stable = after.header.thread_count == before->header.thread_count &&
                 after.header.phase == before->header.phase;
    for (uint32_t slot = 0; slot < before->header.thread_count; slot++)
        *is_stable &= after.threads[slot].version == before->threads[slot].version &&
                      after.threads[slot].version % 2 == 0;
    return true;
}

/* One pread does not order its own bytes, so what the versions guard is copied again, after them. */
static bool copy_tables(struct rw_snapshot *snapshot, bool *is_stable)
{
    struct rw_segment *copy = snapshot->copy;
    uint32_t thread_count = copy->header.thread_count;
    uint64_t versions[RW_MAX_THREADS];
    for (uint32_t slot = 0; slot < thread_count; slot++)
        versions[slot] = copy->threads[slot].version;

    if (!copy_header(snapshot) || !copy_part(snapshot, RW_SUMMARY_BYTES, sizeof *copy) ||
        !check_stability(snapshot, is_stable))
        return false;
    *is_stable &= copy->header.thread_count == thread_count;
    for (uint32_t slot = 0; slot < thread_count; slot++)
        *is_stable &= copy->threads[slot].version == versions[slot];
    return true;
}

static bool copy_scope(struct rw_snapshot *snapshot, enum rw_read_scope scope, bool *is_stable)
{
    if (!copy_header(snapshot))
        return false;
    if (scope == RW_READ_PROGRESS)
        return copy_part(snapshot, offsetof(struct rw_segment, queues),
                         offsetof(struct rw_segment, connections));
    return copy_part(snapshot, RW_SUMMARY_BYTES, end_of_threads(&snapshot->copy->header)) &&
           (scope == RW_READ_SUMMARY || copy_tables(snapshot, is_stable));
}

static bool read_snapshot(struct rw_snapshot *snapshot, enum rw_read_scope scope, bool *is_stable)
{
    struct rw_json *json = &snapshot->json;
    if (!copy_scope(snapshot, scope, is_stable))
        return false;

    rw_json_open(json, NULL, '{');
    if (scope != RW_READ_PROGRESS)
        rw_snapshot_write_summary(snapshot);
    if (scope != RW_READ_SUMMARY)
        rw_snapshot_write_progress(snapshot);
    if (scope == RW_READ_TABLES) {
        rw_json_bool(json, "stable", *is_stable);
        rw_snapshot_write_tables(snapshot);
        rw_snapshot_write_wiring(snapshot);
    }
    rw_json_close(json, '}');

    if (json->bad_key)
        return fail(snapshot, "is garbled: a \"%s\" field is out of range", json->bad_key);
    return !json->is_full || fail(snapshot, "does not fit into %zu bytes", json->capacity);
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
    if (copy ? read_snapshot(&snapshot, scope, &is_stable) : fail(&snapshot, "cannot be read: out of memory"))
        return (int32_t)snapshot.json.length;
    return is_stable ? RW_READ_FAILED : RW_READ_TORN;
}
