/* A job outlives an upgrade, so a reader meets segments that other versions have laid out. */
#include "tests/check.h"
#include "tests/scratch_segment.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct scratch_segment scratch;

static const char CHANNEL[] = "\"channels\":[{\"comm\":\"1\",\"peer\":3,\"tag\":7,\"sent\":1,\"received\":0,";

static struct rw_header *open_rank(void)
{
    scratch_segment_open(&scratch, 4);
    scratch_count_send(&scratch.writer,
                       &(struct rw_operation){.comm = 1, .peer = 3, .tag = 7, .bytes = 4096});
    return &scratch.segment->header;
}

/* To the end of the file, with entries of another length. The old place is left holding nonsense. */
static void move_channels(struct rw_header *header, uint32_t entry_bytes)
{
    struct rw_section *section = &header->sections[RW_SECTION_channels];
    *section = (struct rw_section){header->segment_bytes, entry_bytes, RW_MAX_CHANNELS};
    header->segment_bytes += entry_bytes * RW_MAX_CHANNELS;
    for (uint32_t index = 0; index < RW_MAX_CHANNELS; index++) {
        char entry[2 * sizeof(struct rw_channel)];
        memset(entry, 0xff, sizeof entry);
        memcpy(entry, &scratch.segment->channels[index], sizeof(struct rw_channel));
        REQUIRE(pwrite(scratch.fd, entry, entry_bytes, section->offset + (off_t)index * entry_bytes) ==
                entry_bytes);
    }
    memset(scratch.segment->channels, 0xff, sizeof scratch.segment->channels);
}

static void a_later_version_with_more_fields_and_sections_is_read(void)
{
    struct rw_header *header = open_rank();
    header->version++;
    header->sections[RW_SECTION_COUNT] = (struct rw_section){4096, 8, 100};
    move_channels(header, sizeof(struct rw_channel) + 8);
    const char *json = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_CONTAINS(json, CHANNEL);
    CHECK_CONTAINS(json, "\"lastSentBytes\":4096");
    scratch_segment_close(&scratch);
}

static void fields_and_sections_that_a_segment_lacks_read_as_zero(void)
{
    struct rw_header *header = open_rank();
    move_channels(header, offsetof(struct rw_channel, last_sent_bytes));
    scratch.segment->epochs[0] = (struct rw_epoch){.key = 1, .window = 1};
    header->sections[RW_SECTION_epochs].count = 0;
    const char *json = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_CONTAINS(json, CHANNEL);
    CHECK_CONTAINS(json, "\"lastSentBytes\":0");
    CHECK_CONTAINS(json, "\"epochs\":[]");
    scratch_segment_close(&scratch);
}

static void counts_are_read_whether_or_not_the_taken_channels_are_listed(void)
{
    static const char COUNTS[] =
        "{\"channels\":[{\"comm\":\"1\",\"peer\":3,\"tag\":7,\"sent\":1,\"received\":0}]}";
    struct rw_header *header = open_rank();
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_COUNTS), COUNTS);
    header->sections[RW_SECTION_taken_channels].count = 0;
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_COUNTS), COUNTS);
    scratch_segment_close(&scratch);
}

static void a_version_out_of_range_is_named_whatever_its_length(void)
{
    struct rw_header *header = open_rank();
    REQUIRE(ftruncate(scratch.fd, 100) == 0);
    header->version = header->oldest_reader = 99;
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_SUMMARY), "has the newer format version 99");
    CHECK_EQUAL(scratch.result, RW_READ_FAILED);
    header->version = 2;
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_SUMMARY), "has the older format version 2");
    CHECK_EQUAL(scratch.result, RW_READ_FAILED);
    scratch_segment_close(&scratch);
}

static void a_sealed_memfd_serves_as_a_segment(void)
{
    struct scratch_segment anonymous = {.fd = memfd_create("segment", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    struct rw_segment_options options = {.run = "run", .world = "job", .rank = 2, .size = 4};
    REQUIRE(rw_segment_map(anonymous.fd, &options, &anonymous.segment) == 0);
    REQUIRE(fcntl(anonymous.fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0);
    rw_writer_attach(&anonymous.writer, anonymous.segment, 0, 1);
    scratch_count_send(&anonymous.writer, &(struct rw_operation){.comm = 1, .peer = 3, .tag = 7});
    const char *json = scratch_segment_read(&anonymous, RW_READ_TABLES);
    CHECK_CONTAINS(json, "\"size\":4,\"rank\":2");
    CHECK_CONTAINS(json, CHANNEL);
    rw_segment_unmap(anonymous.segment);
    close(anonymous.fd);
}

int main(void)
{
    RUN(a_later_version_with_more_fields_and_sections_is_read);
    RUN(fields_and_sections_that_a_segment_lacks_read_as_zero);
    RUN(counts_are_read_whether_or_not_the_taken_channels_are_listed);
    RUN(a_version_out_of_range_is_named_whatever_its_length);
    RUN(a_sealed_memfd_serves_as_a_segment);
    return check_finish();
}
