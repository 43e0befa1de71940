/* Copies a segment's tables from wherever its version put them, to where this version has them. */
#include "telemetry/hash.h"
#include "telemetry/reader/snapshot.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct rw_section OWN[] = {RW_SECTIONS(RW_SECTION_PLACE)};

bool rw_snapshot_fail(struct rw_snapshot *snapshot, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(snapshot->json.text, snapshot->json.capacity, format, values);
    va_end(values);
    return false;
}

static bool read_bytes(struct rw_snapshot *snapshot, void *into, size_t offset, size_t count)
{
    if (offset + count <= snapshot->page_bytes) {
        memcpy(into, snapshot->page + offset, count);
        return true;
    }
    ssize_t got = pread(snapshot->fd, into, count, (off_t)offset);
    if (got < 0)
        return rw_snapshot_fail(snapshot, "cannot be read: %s", strerror(errno));
    return (size_t)got == count || rw_snapshot_fail(snapshot, "is truncated");
}

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

bool rw_snapshot_copy_entries(struct rw_snapshot *snapshot, enum rw_section_id id, uint32_t first,
                              uint32_t count)
{
    const struct rw_section *own = &OWN[id];
    const struct rw_section *theirs = &snapshot->copy->header.sections[id];
    char *into = (char *)snapshot->copy + own->offset + (size_t)first * own->entry_bytes;
    size_t from = theirs->offset + (size_t)first * theirs->entry_bytes;
    size_t present = first < theirs->count ? least(count, theirs->count - first) : 0;
    if (theirs->entry_bytes == own->entry_bytes && present == count)
        return read_bytes(snapshot, into, from, present * own->entry_bytes);

    memset(into, 0, (size_t)count * own->entry_bytes);
    for (size_t index = 0; index < present; index++) {
        if (!read_bytes(snapshot, into + index * own->entry_bytes, from + index * theirs->entry_bytes,
                        least(own->entry_bytes, theirs->entry_bytes)))
            return false;
    }
    return true;
}

bool rw_snapshot_copy_section(struct rw_snapshot *snapshot, enum rw_section_id id)
{
    return rw_snapshot_copy_entries(snapshot, id, 0, OWN[id].count);
}

static bool check_version(struct rw_snapshot *snapshot, const struct rw_header *header)
{
    if (header->magic != RW_SEGMENT_MAGIC)
        return rw_snapshot_fail(snapshot, "is garbled: it does not start like a segment");
    bool is_older = header->version < RW_SEGMENT_OLDEST_READABLE;
    if (!is_older && header->oldest_reader <= RW_SEGMENT_VERSION)
        return true;
    return rw_snapshot_fail(snapshot,
                            "has the %s format version %u, and this agent reads versions %d to %d; use %s",
                            is_older ? "older" : "newer", header->version, RW_SEGMENT_OLDEST_READABLE,
                            RW_SEGMENT_VERSION, is_older ? "one rankwatch for both" : "a newer agent");
}

/* A table is either absent or as long as this version has it, since entries are found by their place. */
static bool are_sections_sound(const struct rw_header *header)
{
    for (size_t id = 0; id < RW_SECTION_COUNT; id++) {
        const struct rw_section *section = &header->sections[id];
        if (section->count != 0 &&
            (section->count != OWN[id].count ||
             section->offset + (uint64_t)section->count * section->entry_bytes > header->segment_bytes))
            return false;
    }
    return true;
}

/* The version is judged before the length, since another version may have another. */
static bool copy_header(struct rw_snapshot *snapshot)
{
    struct rw_header *header = &snapshot->copy->header;
    struct stat file;
    if (fstat(snapshot->fd, &file) != 0 || !S_ISREG(file.st_mode))
        return rw_snapshot_fail(snapshot, "is not a regular file");
    size_t length = (size_t)file.st_size;

    snapshot->page_bytes = 0;
    memset(snapshot->page, 0, sizeof *header);
    if (!read_bytes(snapshot, snapshot->page, 0, least(length, RW_SUMMARY_BYTES)))
        return false;
    snapshot->page_bytes = least(length, RW_SUMMARY_BYTES);
    memcpy(header, snapshot->page, sizeof *header);
    if (length >= offsetof(struct rw_header, sections) && !check_version(snapshot, header))
        return false;
    size_t wanted = length < sizeof *header ? sizeof(struct rw_segment) : header->segment_bytes;
    if (length < wanted)
        return rw_snapshot_fail(snapshot, "is truncated: it has %zu of %zu bytes", length, wanted);
    if (!are_sections_sound(header) || header->thread_count > RW_MAX_THREADS || header->size < 0 ||
        header->identity_hash != rw_hash_bytes(0, &header->identity, sizeof header->identity))
        return rw_snapshot_fail(snapshot, "is garbled: its header does not check out");
    return true;
}

bool rw_snapshot_copy_summary(struct rw_snapshot *snapshot)
{
    return copy_header(snapshot) &&
           rw_snapshot_copy_entries(snapshot, RW_SECTION_threads, 0, snapshot->copy->header.thread_count);
}
