#include "telemetry/fabric.h"
#include "tests/check.h"
#include "tests/scratch_segment.h"

#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

static struct scratch_segment scratch;

static void the_file_is_private_whole_and_named_for_its_rank(void)
{
    scratch_segment_open(&scratch, 4);
    struct stat file;
    REQUIRE(fstat(scratch.fd, &file) == 0);
    CHECK_EQUAL(file.st_mode & 0777, 0600);
    CHECK((size_t)file.st_blocks * 512 >= sizeof(struct rw_segment));
    CHECK_CONTAINS(scratch.file, "-rank0-of4.segment");
    scratch_segment_close(&scratch);
}

static void a_file_size_limit_leaves_the_reason_and_spares_the_rank(void)
{
    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 4096, .rlim_max = usual.rlim_max}) == 0);
    scratch_segment_open(&scratch, 4);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);

    char ending[16];
    snprintf(ending, sizeof ending, ".errno%d", EFBIG);
    CHECK(!scratch.segment);
    CHECK_CONTAINS(scratch.file, ending);
    scratch_segment_close(&scratch);
}

static void a_missing_folder_gives_no_segment(void)
{
    CHECK(!rw_segment_create(
        &(struct rw_segment_options){.directory = "/nonexistent", .run = "run", .world = "", .size = 1},
        NULL));
}

static void settings_keep_transport_choices_and_no_secrets(void)
{
    scratch_segment_open(&scratch, 1);
    rw_segment_record_settings(scratch.segment,
                               (char *[]){"OMPI_MCA_btl=self,tcp", "HOME=/home/a", "FI_PSM3_AUTH_KEY=1",
                                          "UCX_TLS=a\nHOME=b", "UCX_RNDV_THRESH=8K", NULL});
    CHECK_CONTAINS(scratch.segment->settings[0], "OMPI_MCA_btl=self,tcp\nUCX_RNDV_THRESH=8K\n");
    CHECK_LACKS(scratch.segment->settings[0], "HOME");
    CHECK_LACKS(scratch.segment->settings[0], "AUTH");
    scratch_segment_close(&scratch);
}

static void tables_that_nothing_feeds_are_not_observable(void)
{
    scratch_segment_open(&scratch, 2);
    const char *unwritten = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_CONTAINS(unwritten, "\"queues\":null,\"callbacks\":null");
    CHECK_CONTAINS(unwritten, "\"connections\":null");

    rw_queue_add(scratch.segment, "sends")->posted = 3;
    rw_callback_add(scratch.segment, "poll", "shm")->registered = true;
    const char *json = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_CONTAINS(json, "{\"name\":\"sends\",\"posted\":3,");
    CHECK_CONTAINS(json, "\"depth\":null");
    CHECK_CONTAINS(json, "{\"name\":\"poll\",\"transport\":\"shm\",\"registered\":true");
    scratch_segment_close(&scratch);
}

static void a_full_table_of_queues_refuses_more(void)
{
    scratch_segment_open(&scratch, 1);
    for (int index = 0; index < RW_MAX_QUEUES; index++)
        CHECK(rw_queue_add(scratch.segment, "queue"));
    CHECK(!rw_queue_add(scratch.segment, "one too many"));
    CHECK_LACKS(scratch_segment_read(&scratch, RW_READ_TABLES), "one too many");
    CHECK(scratch.result > 0);
    scratch_segment_close(&scratch);
}

static void the_ring_keeps_the_newest_connection_events(void)
{
    scratch_segment_open(&scratch, 2);
    for (int status = 1; status <= RW_CONNECTION_EVENTS + 10; status++)
        rw_connection_record(scratch.segment, &(struct rw_connection_note){"tcp", "connect", RW_MEANS_NOTHING,
                                                                           1, status, NULL, "a", "b"});
    const char *json = scratch_segment_read(&scratch, RW_READ_TABLES);
    CHECK_CONTAINS(json, "\"connections\":[{\"layer\":\"tcp\",\"event\":\"connect\"");
    CHECK_LACKS(json, "\"status\":10,");
    CHECK_CONTAINS(json, "\"status\":11,");
    CHECK_CONTAINS(json, "\"status\":266,\"localAddress\":\"a\",\"remoteAddress\":\"b\"}]");
    scratch_segment_close(&scratch);
}

int main(void)
{
    RUN(the_file_is_private_whole_and_named_for_its_rank);
    RUN(a_file_size_limit_leaves_the_reason_and_spares_the_rank);
    RUN(a_missing_folder_gives_no_segment);
    RUN(settings_keep_transport_choices_and_no_secrets);
    RUN(tables_that_nothing_feeds_are_not_observable);
    RUN(a_full_table_of_queues_refuses_more);
    RUN(the_ring_keeps_the_newest_connection_events);
    return check_finish();
}
