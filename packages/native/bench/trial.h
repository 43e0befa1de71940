/* One benchmark at one size: how often it runs, and what its iterations' times come to. */
#ifndef RW_BENCH_TRIAL_H
#define RW_BENCH_TRIAL_H

#include "bench/buffer.h"
#include "bench/engine.h"
#include "bench/report.h"

#include <time.h>

enum bench_tag {
    TAG_DATA,
    TAG_ACKNOWLEDGE,
    TAG_SYNCHRONIZE,
    TAG_TIMES,
    TAG_COMPARE,
};

/* OSU's counts, for sizes up to 8 KiB and above. */
struct bench_counts {
    uint32_t small_iterations;
    uint32_t small_warmup;
    uint32_t large_iterations;
    uint32_t large_warmup;
};

struct bench_trial {
    const struct bench_options *options;
    size_t bytes;
    uint32_t warmup;
    uint32_t iterations;
    /* Nanoseconds for each iteration; they stay 0 on a rank that does not time. */
    struct bench_buffer times;
    /* Set by the benchmark: the ranks that time, and one of the following. */
    int timer_count;
    /* For a time: how many of what is reported one iteration holds. */
    double units_per_iteration;
    /* For a rate: what all ranks together do in one iteration, in the rate's unit. */
    double work;
};

/* For a rate, the percentiles are of slowness: 99% of the iterations reached p99. */
struct bench_summary {
    double mean;
    double best;
    double p50;
    double p90;
    double p99;
    double worst;
};

/* Default counts shrink where an iteration moves so many bytes that the trial would take minutes. */
void bench_trial_plan(struct bench_trial *trial, struct bench_counts counts, size_t bytes_moved);

/* Sums every rank's times into rank 0's. */
void bench_trial_gather(struct bench_trial *trial);
struct bench_summary bench_trial_summarize(struct bench_trial *trial);

static inline uint64_t bench_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Iterations count from the first of the warm-up. */
static inline bool bench_trial_has(const struct bench_trial *trial, uint32_t iteration)
{
    return iteration < trial->warmup + trial->iterations && !bench_failure.has_failed;
}

static inline void bench_trial_record(struct bench_trial *trial, uint32_t iteration, uint64_t started_ns)
{
    uint64_t elapsed_ns = bench_now_ns() - started_ns;
    if (iteration >= trial->warmup)
        ((uint64_t *)trial->times.bytes)[iteration - trial->warmup] = elapsed_ns;
}

#endif
