#include "telemetry/segment.h"

#include "telemetry/handover.h"
#include "telemetry/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Of /proc/self/stat, counting from the one after the program's name. */
enum {
    START_TIME_FIELD = 20
};

void rw_copy_text(char *field, size_t field_bytes, const char *text)
{
    size_t length = strnlen(text, field_bytes - 1);
    memset(field + length, 0, field_bytes - length);
    memcpy(field, text, length);
}

static uint64_t read_start_time(void)
{
    char stat[1024] = "";
    int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, stat, sizeof stat - 1);
    close(fd);

    const char *field = length > 0 ? strrchr(stat, ')') : NULL;
    for (int skipped = 0; field && skipped < START_TIME_FIELD; skipped++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

static void write_header(struct rw_header *header, const struct rw_segment_options *options)
{
    static const struct rw_section SECTIONS[] = {RW_SECTIONS(RW_SECTION_PLACE)};
    struct rw_identity *identity = &header->identity;
    struct stat namespace;
    identity->pid = getpid();
    identity->start_time = read_start_time();
    identity->pid_namespace = stat("/proc/self/ns/pid", &namespace) == 0 ? namespace.st_ino : 0;
    rw_copy_text(identity->run, sizeof identity->run, options->run);
    rw_copy_text(identity->world, sizeof identity->world, options->world);
    rw_copy_text(identity->program, sizeof identity->program, program_invocation_short_name);

    header->identity_hash = rw_hash_bytes(0, identity, sizeof *identity);
    header->rank = options->rank;
    header->size = options->size;
    header->segment_bytes = sizeof(struct rw_segment);
    memcpy(header->sections, SECTIONS, sizeof SECTIONS);
    header->oldest_reader = RW_SEGMENT_OLDEST_READER;
    header->version = RW_SEGMENT_VERSION;
    header->magic = RW_SEGMENT_MAGIC;
}

int rw_segment_map(int fd, const struct rw_segment_options *options, struct rw_segment **segment)
{
    /* Growing a file past this limit would kill the rank with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof **segment)
        return EFBIG;

    int error;
    do
        error = posix_fallocate(fd, 0, sizeof **segment);
    while (error == EINTR);
    if (error)
        return error;

    void *memory = mmap(NULL, sizeof **segment, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
    if (memory == MAP_FAILED)
        return errno;
    *segment = memory;
    write_header(&(*segment)->header, options);
    return 0;
}

/* The name repeats the rank and the size, for when the contents cannot be read. It sorts by time. */
static bool format_stem(char *stem, size_t stem_bytes, const struct rw_segment_options *options)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t microseconds = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
    int length = snprintf(stem, stem_bytes, "%s/%s/%014" PRIx64 "-pid%d-rank%d-of%d", options->directory,
                          options->run, microseconds, (int)getpid(), options->rank, options->size);
    return length > 0 && (size_t)length < stem_bytes;
}

static void hold_open(const char *path, int above_fd)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0 && fd < above_fd) {
        fcntl(fd, F_DUPFD_CLOEXEC, above_fd);
        close(fd);
    }
}

struct rw_segment *rw_segment_create(const struct rw_segment_options *options, int *reader_fd)
{
    char unnamed[PATH_MAX - 32];
    if (!format_stem(unnamed, sizeof unnamed, options))
        return NULL;
    int fd = open(unnamed, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return NULL;

    char named[PATH_MAX];
    struct rw_segment *segment = NULL;
    int error = rw_segment_map(fd, options, &segment);
    if (segment)
        snprintf(named, sizeof named, "%s" RW_SEGMENT_ENDING, unnamed);
    else
        snprintf(named, sizeof named, "%s.errno%d", unnamed, error);

    /* The agent looks only at files with an ending, so it never sees half a header. */
    bool is_ready = (segment || ftruncate(fd, 0) == 0) && rename(unnamed, named) == 0;
    close(fd);
    if (is_ready && segment && options->launcher_fd > 0)
        hold_open(named, options->launcher_fd);
    if (is_ready && segment && reader_fd)
        *reader_fd = open(named, O_RDONLY | O_CLOEXEC);
    if (is_ready)
        return segment;
    unlink(unnamed);
    rw_segment_unmap(segment);
    return NULL;
}

void rw_segment_unmap(struct rw_segment *segment)
{
    if (segment)
        munmap(segment, sizeof *segment);
}

void rw_segment_name_call(struct rw_segment *segment, uint16_t call, const char *name)
{
    if (call < RW_MAX_CALLS)
        rw_copy_text(segment->call_names[call], sizeof segment->call_names[call], name);
}

void rw_segment_note_exit(struct rw_segment *segment, enum rw_exit_reason_kind kind, int code)
{
    struct rw_exit_reason *exit_reason = &segment->header.exit_reason;
    struct timespec now;
    if (exit_reason->kind != RW_EXIT_REASON_NONE)
        return;
    clock_gettime(CLOCK_MONOTONIC, &now);
    exit_reason->microseconds = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
    exit_reason->code = code;
    /* A reader that sees the kind also sees the rest. */
    __atomic_store_n(&exit_reason->kind, kind, __ATOMIC_RELEASE);
}
