#include "bench/pair.h"

#include "bench/benchmarks.h"

#include <math.h>

enum {
    LATENCY_BYTES = 8,
    /* Fewer than the benchmarks' own, since there are many pairs. */
    PING_PONGS = 200,
    WINDOWS = 4,
    WARMUP = 2,
    /* A suspect gets enough iterations for a median, however few were asked for. */
    FEWEST_PING_PONGS_AGAIN = 25,
    FEWEST_WINDOWS_AGAIN = 3,
    /* A window that takes this long fills its link, and a larger one could run into the timeout. */
    LONG_WINDOW_MS = 250,
    WINDOW_GROWTH = 4,
    UNDISTURBED_PERCENT = 90,
};

static bool is_lower(const struct pair *pair)
{
    return engine_world.rank < pair->peer;
}

enum pair_figure pair_figure_at(const struct pair *pair, int turn)
{
    return is_lower(pair) ? (enum pair_figure)turn : pair_mirror(turn);
}

void pair_exchange(const struct pair *pair, const void *own, void *theirs, uint32_t bytes)
{
    engine_post_receive(pair->peer, TAG_COMPARE, theirs, bytes);
    engine_post_send(pair->peer, TAG_COMPARE, own, bytes);
    engine_wait_all();
}

uint32_t pair_combine(const struct pair *pair, uint32_t own)
{
    uint32_t theirs = 0;
    pair_exchange(pair, &own, &theirs, sizeof own);
    return bench_failure.has_failed ? 0 : own | theirs;
}

void pair_meet(const struct pair *pair)
{
    engine_post_receive(pair->peer, TAG_SYNCHRONIZE, NULL, 0);
    engine_post_send(pair->peer, TAG_SYNCHRONIZE, NULL, 0);
    engine_wait_while_alive(pair->peer);
}

static uint32_t count_iterations(const struct bench_options *options, enum pair_figure figure, bool is_repeat)
{
    if (options->iterations == 0)
        return figure == PAIR_LATENCY ? PING_PONGS : WINDOWS;
    uint32_t fewest = figure == PAIR_LATENCY ? FEWEST_PING_PONGS_AGAIN : FEWEST_WINDOWS_AGAIN;
    return is_repeat && options->iterations < fewest ? fewest : options->iterations;
}

static uint32_t largest_size(const struct bench_options *options)
{
    return options->sizes[options->size_count - 1];
}

/* The window that was asked for, or a smaller one where the direction is so slow that it would take seconds.
 */
static uint32_t choose_window(const struct pair *pair, const struct bench_options *options, bool sends)
{
    struct bench_options once = *options;
    once.iterations = 1;
    once.warmup = 0;
    for (once.window = 1; once.window < options->window; once.window *= WINDOW_GROWTH) {
        struct bench_trial trial = {.options = &once, .bytes = largest_size(options)};
        bench_bandwidth_with(&trial, pair->peer, sends);
        bool is_long = !bench_failure.has_failed &&
                       *(const uint64_t *)trial.times.bytes >= LONG_WINDOW_MS * UINT64_C(1000000);
        bench_buffer_free(trial.times);
        if (pair_combine(pair, is_long))
            return once.window;
    }
    return options->window;
}

/* A rank spins while it waits, so other work on its processor shows in the time that it has used. */
static uint64_t processor_time_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

bool pair_measure(struct pair *pair, const struct bench_options *options, enum pair_figure figure)
{
    uint64_t started_ns = bench_now_ns();
    uint64_t used_before_ns = processor_time_ns();
    struct bench_options own = *options;
    own.iterations = count_iterations(options, figure, !isnan(pair->median[figure]));
    own.warmup = own.warmup != UINT32_MAX ? own.warmup : WARMUP;
    struct bench_trial trial = {.options = &own, .bytes = LATENCY_BYTES};
    bool is_timer = figure == PAIR_LATENCY ? is_lower(pair) : figure == PAIR_SENDING;
    if (figure == PAIR_LATENCY) {
        bench_latency_with(&trial, pair->peer);
    } else {
        own.window = choose_window(pair, options, is_timer);
        trial.bytes = largest_size(options);
        bench_bandwidth_with(&trial, pair->peer, is_timer);
    }

    uint64_t used_ns = processor_time_ns() - used_before_ns;
    bool was_disturbed =
        pair_combine(pair, 100 * used_ns < UNDISTURBED_PERCENT * (bench_now_ns() - started_ns));

    struct bench_summary ours = {0};
    struct bench_summary theirs = {0};
    if (is_timer && !bench_failure.has_failed)
        ours = bench_trial_summarize(&trial);
    bench_buffer_free(trial.times);
    pair_exchange(pair, &ours, &theirs, sizeof ours);
    if (bench_failure.has_failed)
        return false;
    const struct bench_summary *timed = is_timer ? &ours : &theirs;
    if (pair_is_better(figure, timed->p50, pair->median[figure])) {
        pair->median[figure] = timed->p50;
        pair->mean[figure] = timed->mean;
    }
    pair->was_undisturbed[figure] |= !was_disturbed;
    return was_disturbed;
}

static void write_line(const struct pair *pair, const char *error, const char *failed_direction)
{
    enum pair_figure forward = is_lower(pair) ? PAIR_SENDING : PAIR_RECEIVING;
    struct bench_line *line = bench_line_start("pair");
    bench_line_number(line, "from", is_lower(pair) ? engine_world.rank : pair->peer);
    bench_line_number(line, "to", is_lower(pair) ? pair->peer : engine_world.rank);
    bench_line_bool(line, "reachable", pair->is_reachable);
    bench_line_number(line, "latencyUs", pair->median[PAIR_LATENCY]);
    bench_line_number(line, "bandwidthMBps", pair->median[forward]);
    bench_line_number(line, "reverseBandwidthMBps", pair->median[pair_mirror(forward)]);
    bench_line_number(line, "meanLatencyUs", pair->mean[PAIR_LATENCY]);
    bench_line_number(line, "meanBandwidthMBps", pair->mean[forward]);
    bench_line_number(line, "meanReverseBandwidthMBps", pair->mean[pair_mirror(forward)]);
    bench_line_bool(line, "disturbed", !pair->was_undisturbed[forward]);
    bench_line_bool(line, "reverseDisturbed", !pair->was_undisturbed[pair_mirror(forward)]);
    bench_line_number(line, "measurements", pair->measurements);
    bench_line_text(line, "error", error);
    bench_line_text(line, "failedDirection", failed_direction);
    bench_line_end(line);
}

void pair_report(const struct pair *pair)
{
    if (is_lower(pair) || bench_failure.has_failed)
        write_line(pair, bench_failure.has_failed ? bench_failure.text : NULL, NULL);
}

void pair_report_one_way(const struct pair *pair, enum pair_figure failed, const char *cause)
{
    write_line(pair, cause, is_lower(pair) == (failed == PAIR_SENDING) ? "forward" : "reverse");
}
