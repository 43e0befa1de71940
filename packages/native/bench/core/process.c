#include "bench/core/process.h"

#include "telemetry/segment.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

void process_prepare(bool outlives_agent)
{
    if (!outlives_agent)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Under Yama, the agent's pid admits its descendants, and so the other ranks, but only while it lives. */
    prctl(PR_SET_PTRACER, outlives_agent ? PR_SET_PTRACER_ANY : (unsigned long)getppid());
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* A rank may be gone before the agent has found it, and its status with it. */
static void note_exit(int status, void *segment)
{
    rw_segment_note_exit(segment, RW_EXIT_REASON_EXIT, status);
}

struct rw_segment *process_create_segment(int rank, int size)
{
    struct rw_segment_options options = {
        getenv("RANKWATCH_DIR"), getenv("RANKWATCH_RUN"), "core", rank, size, 0};
    struct rw_segment *segment = options.directory && options.run ? rw_segment_create(&options, NULL) : NULL;
#ifdef __GLIBC__
    if (segment)
        on_exit(note_exit, segment);
#endif
    return segment;
}

double process_resident_bytes(void)
{
    double bytes = NAN;
    char line[128];
    FILE *file = fopen("/proc/self/smaps_rollup", "re");
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, "Rss:", 4) == 0)
            bytes = 1024 * strtod(line + 4, NULL);
    }
    if (file)
        fclose(file);
    return bytes;
}
