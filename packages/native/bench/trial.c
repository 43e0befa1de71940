#include "bench/trial.h"

#include <stdlib.h>

enum {
    LARGE_ABOVE = 8192,
    /* Checking every byte takes several times longer than moving it. */
    VALIDATION_COST = 8,
    FEWEST_ITERATIONS = 2,
};

static const uint64_t BYTES_A_TRIAL = UINT64_C(8) << 30;

void bench_trial_plan(struct bench_trial *trial, struct bench_counts counts, size_t bytes_moved)
{
    const struct bench_options *options = trial->options;
    bool is_large = trial->bytes > LARGE_ABOVE;
    uint64_t affordable = BYTES_A_TRIAL / (options->validates ? VALIDATION_COST : 1) / (bytes_moved + 1);
    trial->iterations = is_large ? counts.large_iterations : counts.small_iterations;
    trial->warmup = is_large ? counts.large_warmup : counts.small_warmup;
    if (affordable < trial->iterations) {
        trial->iterations = affordable > FEWEST_ITERATIONS ? (uint32_t)affordable : FEWEST_ITERATIONS;
        trial->warmup =
            1 + trial->iterations / 10 < trial->warmup ? 1 + trial->iterations / 10 : trial->warmup;
    }
    if (options->iterations > 0)
        trial->iterations = options->iterations;
    if (options->warmup != UINT32_MAX)
        trial->warmup = options->warmup;
    trial->times = bench_buffer_create(trial->iterations * sizeof(uint64_t));
}

void bench_trial_gather(struct bench_trial *trial)
{
    struct bench_buffer theirs = bench_buffer_create(trial->times.length);
    int rank = engine_world.rank;
    for (int distance = 1; distance < engine_world.size && !bench_failure.has_failed; distance *= 2) {
        if (rank & distance) {
            engine_send(rank - distance, TAG_TIMES, trial->times.bytes, trial->times.length);
            break;
        }
        if (rank + distance >= engine_world.size)
            continue;
        engine_receive(rank + distance, TAG_TIMES, theirs.bytes, theirs.length);
        for (uint32_t index = 0; index < trial->iterations; index++)
            ((uint64_t *)trial->times.bytes)[index] += ((const uint64_t *)theirs.bytes)[index];
    }
    bench_buffer_free(theirs);
}

static int compare_times(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

static double value_of(const struct bench_trial *trial, double summed_ns)
{
    double ns = summed_ns / trial->timer_count;
    return trial->units_per_iteration > 0 ? ns / trial->units_per_iteration / 1e3 : trial->work / (ns / 1e9);
}

/* By nearest rank, so each is a time that was measured. */
static double percentile(const struct bench_trial *trial, uint64_t percent)
{
    uint64_t place = (percent * trial->iterations + 99) / 100;
    return value_of(trial, (double)((const uint64_t *)trial->times.bytes)[place > 0 ? place - 1 : 0]);
}

struct bench_summary bench_trial_summarize(struct bench_trial *trial)
{
    uint64_t *times = (uint64_t *)trial->times.bytes;
    double total_ns = 0;
    for (uint32_t index = 0; index < trial->iterations; index++)
        total_ns += (double)times[index];
    qsort(times, trial->iterations, sizeof *times, compare_times);
    return (struct bench_summary){
        .mean = value_of(trial, total_ns / trial->iterations),
        .best = percentile(trial, 0),
        .p50 = percentile(trial, 50),
        .p90 = percentile(trial, 90),
        .p99 = percentile(trial, 99),
        .worst = percentile(trial, 100),
    };
}
