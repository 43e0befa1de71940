/* A rank's segment, with any bytes in any of its tables, with those in any place, and cut to any length. The
 * reader must give JSON or a cause, and the sampler JSON. */
#include "telemetry/hash.h"
#include "telemetry/layout.h"
#include "telemetry/reader/reader.h"
#include "telemetry/sampling/spin.h"
#include "telemetry/sampling/tally.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* An input is a list of these. */
struct patch {
    uint8_t table;
    uint8_t offset[2];
    uint8_t bytes[4];
};

#define START(table) offsetof(struct rw_segment, table)
#define SECTION_START(name, ...) START(name),
static const size_t TABLES[] = {START(header.sections), START(header.rank), RW_SECTIONS(SECTION_START)};
enum {
    TABLE_COUNT = sizeof TABLES / sizeof *TABLES,
    REACH = 512,
    /* These follow the tables' numbers. */
    MOVES_SECTION = TABLE_COUNT,
    CUTS_FILE,
    PATCH_KINDS,
};

/* As another version might have it. Random bytes would hardly ever leave a section inside the segment. */
static void move_section(struct rw_header *header, const struct patch *patch)
{
    struct rw_section *section = &header->sections[patch->offset[0] % RW_SECTION_COUNT];
    const int8_t *by = (const int8_t *)patch->bytes;
    section->offset += (uint32_t)(by[0] * (1 << patch->offset[1] % 16));
    section->entry_bytes += (uint32_t)(by[1] * (by[2] % 2 ? 1 : 8));
    section->count = by[3] % 8 == 1 ? 0 : section->count;
}

/* Returns the length that the file is to have. */
static size_t apply(struct rw_segment *segment, const uint8_t *data, size_t size)
{
    size_t length = sizeof *segment;
    struct patch patch;
    for (size_t at = 0; at + sizeof patch <= size; at += sizeof patch) {
        memcpy(&patch, data + at, sizeof patch);
        size_t offset = (size_t)(patch.offset[0] | patch.offset[1] << 8);
        size_t kind = patch.table % PATCH_KINDS;
        if (kind == MOVES_SECTION)
            move_section(&segment->header, &patch);
        else if (kind == CUTS_FILE)
            length = (offset << 6 >> patch.bytes[0] % 24) % sizeof *segment;
        else
            memcpy((char *)segment + TABLES[kind] + offset % REACH, patch.bytes, sizeof patch.bytes);
    }
    return length;
}

static void reset(struct rw_segment *segment)
{
    for (size_t table = 0; table < TABLE_COUNT; table++)
        memset((char *)segment + TABLES[table], 0, REACH + sizeof(struct patch));
    segment->header = (struct rw_header){.magic = RW_SEGMENT_MAGIC,
                                         .version = RW_SEGMENT_VERSION,
                                         .segment_bytes = sizeof *segment,
                                         .sections = {RW_SECTIONS(RW_SECTION_PLACE)},
                                         .collective_count = 1,
                                         .identity.pid = 1,
                                         .size = 4,
                                         .phase = RW_PHASE_RUNNING,
                                         .observed = 7,
                                         .thread_count = 1,
                                         .queue_count = 1,
                                         .callback_count = 1,
                                         .address_count = 1,
                                         .connection_count = 1};
    segment->header.identity_hash =
        rw_hash_bytes(0, &segment->header.identity, sizeof segment->header.identity);
    segment->threads[0] = (struct rw_thread){.tid = 1, .shape.operation_count = 1, .recent_count = 1};
    segment->request_keys[0] = 1;
    segment->requests[0].order = rw_first_count(0);
    segment->channels[0].owner = segment->peers[0].key = 1;
    segment->communicators[0] = (struct rw_communicator){.id = 1, .size = 4, .sequence = 1};
    segment->epochs[0].key = segment->connections[0].number = 1;
}

/* Brackets pair up outside texts, and nothing inside one needs an escape that it lacks. */
static bool is_whole(const char *json, int32_t length)
{
    int depth = 0;
    bool is_in_text = false;
    for (int32_t index = 0; index < length; index++) {
        char next = json[index];
        if ((unsigned char)next < ' ' || (depth == 0 && index > 0))
            return false;
        index += is_in_text && next == '\\';
        is_in_text ^= next == '"';
        depth += is_in_text ? 0 : (next == '{' || next == '[') - (next == '}' || next == ']');
    }
    return depth == 0 && !is_in_text;
}

/* The tally lasts from one input to the next, which it takes for one rank that changes at will. */
static void sample(struct rw_mapping *mapping, int fd, char *output, size_t output_bytes)
{
    static struct rw_tally tally;
    static struct rw_rank_view earlier;
    struct rw_rank_view view;
    struct rw_taken_time taken;
    if (rw_mapping_look(mapping, &view)) {
        if (rw_may_spin(&view, tally.polls))
            rw_mark_spinning(&view, &earlier, RW_SECOND_LOOK_AFTER_US);
        rw_tally_add(&tally, &view, 20000);
        earlier = view;
    }
    rw_tally_take(&tally, &taken);
    int32_t length = rw_taken_time_write(&taken, mapping, fd, output, output_bytes);
    if (length < 0 || !is_whole(output, length))
        abort();
    rw_mapping_close(mapping);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char output[1 << 16];
    static struct rw_segment *segment;
    static int fd;
    if (!segment) {
        fd = memfd_create("segment", MFD_CLOEXEC);
        segment = mmap(NULL, sizeof *segment, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    }
    if (ftruncate(fd, sizeof *segment) != 0)
        abort();
    reset(segment);
    size_t file_bytes = apply(segment, data, size);
    /* It is cut once it has been mapped, which is what a sampler must survive. */
    struct rw_mapping mapping;
    bool is_mapped = rw_mapping_open(&mapping, fd);
    if (ftruncate(fd, (off_t)file_bytes) != 0)
        abort();
    for (int scope = RW_READ_SUMMARY; scope <= RW_READ_COUNTS; scope++) {
        int32_t length = rw_segment_read(fd, (enum rw_read_scope)scope, output, sizeof output);
        if (length >= 0 ? !is_whole(output, length) : size < sizeof(struct patch) || output[0] == 0)
            abort();
    }
    if (is_mapped)
        sample(&mapping, fd, output, sizeof output);
    return 0;
}
