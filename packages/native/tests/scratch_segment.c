#include "tests/scratch_segment.h"

#include "telemetry/channels.h"
#include "tests/check.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OUTPUT_BYTES = 8 << 20,
    SCRATCH_TID = 77,
};

static const char *in_folder(const struct scratch_segment *scratch, const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch->folder, name);
    return path;
}

void scratch_segment_open(struct scratch_segment *scratch, int32_t size)
{
    *scratch = (struct scratch_segment){.folder = "/dev/shm/rankwatch-test-XXXXXX"};
    REQUIRE(mkdtemp(scratch->folder));
    REQUIRE(mkdir(in_folder(scratch, SCRATCH_RUN), 0700) == 0);
    scratch->segment = rw_segment_create(
        &(struct rw_segment_options){
            .directory = scratch->folder, .run = SCRATCH_RUN, .world = "job", .size = size},
        NULL);
    if (scratch->segment)
        rw_writer_attach(&scratch->writer, scratch->segment, 0, SCRATCH_TID);

    glob_t found;
    REQUIRE(glob(in_folder(scratch, SCRATCH_RUN "/*"), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    rw_copy_text(scratch->file, sizeof scratch->file, found.gl_pathv[0]);
    globfree(&found);
    scratch->fd = open(scratch->file, O_RDWR | O_CLOEXEC);
    REQUIRE(scratch->fd >= 0);
}

void scratch_segment_close(struct scratch_segment *scratch)
{
    rw_segment_unmap(scratch->segment);
    close(scratch->fd);
    unlink(scratch->file);
    rmdir(in_folder(scratch, SCRATCH_RUN));
    rmdir(scratch->folder);
}

uint64_t scratch_count_send(const struct rw_writer *writer, const struct rw_operation *send)
{
    struct rw_channel *channel = rw_channel_find(writer, send);
    if (channel)
        return rw_channel_add_send(channel, writer->thread, send->bytes);
    rw_channel_count_unplaced(writer->segment, send);
    return 1;
}

void scratch_count_receive(const struct rw_writer *writer, const struct rw_operation *receive)
{
    struct rw_channel *channel = rw_channel_find(writer, receive);
    if (channel)
        rw_channel_add_receive(channel, writer->thread);
    else
        rw_channel_count_unplaced(writer->segment, receive);
}

const char *scratch_segment_read(struct scratch_segment *scratch, enum rw_read_scope scope)
{
    static char output[OUTPUT_BYTES];
    scratch->result = rw_segment_read(scratch->fd, scope, output, sizeof output);
    if (scratch->result >= 0)
        output[scratch->result] = '\0';
    return output;
}
