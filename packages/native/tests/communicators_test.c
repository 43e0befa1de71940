#include "telemetry/communicators.h"
#include "tests/check.h"
#include "tests/scratch_segment.h"

#include <string.h>

enum {
    SIZE = 64
};

static struct scratch_segment scratch;
static struct rw_communicator_table table;

static void open_table(void)
{
    memset(&table, 0, sizeof table);
    scratch_segment_open(&scratch, SIZE);
}

static struct rw_communicator *publish(uint64_t id, int32_t first_member)
{
    return rw_communicator_publish(
        scratch.segment, &table,
        &(struct rw_communicator){.id = id, .size = 4, .index = 2, .first_member = first_member});
}

static void only_neighbouring_members_are_listed(void)
{
    open_table();
    publish(1, 8);
    publish(2, RW_NONE);
    const char *json = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_CONTAINS(json, "\"size\":4,\"index\":2,\"members\":[{\"first\":8,\"count\":4,\"stride\":1}]");
    CHECK_CONTAINS(json, "\"size\":4,\"index\":2,\"members\":null");
    scratch_segment_close(&scratch);
}

static void a_freed_entry_stays_until_every_other_slot_has_been_used(void)
{
    open_table();
    rw_communicator_retire(scratch.segment, &table, publish(0xabc, 0));
    for (uint64_t id = 1; id < RW_MAX_COMMUNICATORS; id++)
        rw_communicator_retire(scratch.segment, &table, publish(id, 0));
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_TABLES), "\"id\":\"abc\"");
    CHECK(publish(1, 0));
    const char *json = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_LACKS(json, "\"id\":\"abc\"");
    CHECK_CONTAINS(json, "\"gaps\":[]");
    scratch_segment_close(&scratch);
}

static void a_full_table_says_so(void)
{
    open_table();
    for (int index = 0; index < RW_MAX_COMMUNICATORS; index++)
        CHECK(publish(1, 0));
    CHECK(!publish(1, 0));
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_TABLES), "\"gaps\":[\"communicators-overflow\"]");
    scratch_segment_close(&scratch);
}

static void the_ring_keeps_the_newest_collectives_with_their_sizes_and_sites(void)
{
    open_table();
    for (uint64_t number = 1; number <= RW_RECENT_COLLECTIVES + 10; number++) {
        struct rw_operation collective = {
            .comm = 1, .bytes = 8, .sequence = number, .site = 0xf000 + number, .kind = RW_OP_COLLECTIVE};
        rw_collective_log(scratch.segment, &collective, number % 2);
    }
    const char *json = scratch_segment_read(&scratch, RW_READ_COLLECTIVES);
    CHECK_LACKS(json, "\"sequence\":10,");
    CHECK_CONTAINS(json, "\"bytes\":8,\"sequence\":11,\"needs\":\"nobody\",\"site\":\"f00b\"}");
    CHECK_CONTAINS(json, "\"sequence\":266,\"needs\":\"nobody\",\"site\":\"f10a\"}]");
    scratch_segment_close(&scratch);
}

int main(void)
{
    RUN(only_neighbouring_members_are_listed);
    RUN(a_freed_entry_stays_until_every_other_slot_has_been_used);
    RUN(a_full_table_says_so);
    RUN(the_ring_keeps_the_newest_collectives_with_their_sizes_and_sites);
    return check_finish();
}
