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

static struct rw_communicator *publish(const int32_t *members, int32_t size)
{
    return rw_communicator_publish(scratch.segment, &table, &(struct rw_communicator){.id = 1, .size = size},
                                   members);
}

static void evenly_spaced_members_take_one_range(void)
{
    open_table();
    CHECK_EQUAL(publish((int32_t[]){1, 3, 5, 7}, 4)->range_count, 1);
    CHECK_EQUAL(publish((int32_t[]){9, 6, 3, 0}, 4)->range_count, 1);
    CHECK_EQUAL(publish((int32_t[]){0, 1, 2, 10, 20}, 5)->range_count, 2);
    scratch_segment_close(&scratch);
}

static void any_members_come_back_in_order_however_often_slots_are_reused(void)
{
    open_table();
    for (int round = 0; round < 3 * RW_MAX_COMMUNICATORS; round++) {
        int32_t members[SIZE];
        int32_t size = 1 + (int32_t)check_random_below(SIZE);
        for (int32_t index = 0; index < size; index++)
            members[index] = (int32_t)check_random_below(SIZE);

        struct rw_communicator *entry = publish(members, size);
        REQUIRE(entry);
        int32_t seen = 0;
        for (uint32_t index = 0; index < entry->range_count; index++) {
            const struct rw_range *range = &scratch.segment->ranges[entry->first_range + index];
            for (int32_t step = 0; step < range->count && seen < size; step++)
                CHECK_EQUAL(range->first + step * range->stride, members[seen++]);
        }
        CHECK_EQUAL(seen, size);
        rw_communicator_retire(scratch.segment, &table, entry);
    }
    CHECK_EQUAL(scratch.segment->header.gaps, 0);
    scratch_segment_close(&scratch);
}

static void a_full_table_says_so(void)
{
    open_table();
    for (int index = 0; index < RW_MAX_COMMUNICATORS; index++)
        CHECK(publish((int32_t[]){0, 1}, 2));
    CHECK(!publish((int32_t[]){0, 1}, 2));
    CHECK_CONTAINS(scratch_segment_read(&scratch, RW_READ_TABLES), "\"gaps\":[\"communicators-overflow\"]");
    scratch_segment_close(&scratch);
}

int main(void)
{
    RUN(evenly_spaced_members_take_one_range);
    RUN(any_members_come_back_in_order_however_often_slots_are_reused);
    RUN(a_full_table_says_so);
    return check_finish();
}
