/*
 * Reachability, latency and bandwidth of every pair of ranks. In each round every rank has one partner, so a
 * pass over N ranks takes N rounds at most. Nothing involves more than two ranks, so a pair that fails holds
 * up nobody for good.
 *
 * The first pass measures every pair. Then the ranks compare their figures, and measure the suspects again.
 * Noise only ever slows a pair down, so it keeps the best of its medians.
 */
#include "bench/benchmarks.h"
#include "bench/pair_suspects.h"

#include <math.h>
#include <poll.h>

enum {
    LATENCY_BYTES = 8,
    /* Fewer than the benchmarks' own, since there are many pairs. */
    PING_PONGS = 200,
    WINDOWS = 4,
    WARMUP = 2,
    /* A suspect gets enough iterations for a median, however few were asked for. */
    FEWEST_PING_PONGS_AGAIN = 25,
    FEWEST_WINDOWS_AGAIN = 3,
    RECHECKS = 2,
    /* One good pair clears a rank that is behind, so a slow host need not repeat all of its pairs. */
    PAIRS_A_RECHECK = 4,
    /* For whatever disturbed the last measurement to pass. */
    PAUSE_MS = 250,
    /* On a busy host only some measurements are undisturbed, and a pair gets this long to find one. */
    REPEAT_FOR_MS = 1000,
    UNDISTURBED_PERCENT = 90,
};

/* The figures are NAN until they are measured, and always on the higher rank, which does not time. */
struct pair {
    double median[PAIR_FIGURE_COUNT];
    /* Of the measurement that gave the median. */
    double mean[PAIR_FIGURE_COUNT];
    uint32_t measurements;
    bool is_given_up;
    bool is_across_hosts;
};

struct shared_pair {
    double median[PAIR_FIGURE_COUNT];
    /* Ranks are placed in blocks, so this names the host. */
    int64_t first_rank_of_host;
};

struct survey {
    const struct bench_options *options;
    /* By peer. */
    struct pair *pairs;
    /* Of the pairs that join two hosts: this rank's, and all that it has heard of. */
    double own_best[PAIR_FIGURE_COUNT];
    double overall_best[PAIR_FIGURE_COUNT];
    int rounds_begun;
    uint32_t repeats_in_pass;
};

/* A round-robin tournament: partners' numbers add up to the round. With an even count, the last takes the odd
 * one. */
static int partner_in(int round, int rank, int size)
{
    int circle = size % 2 == 1 ? size : size - 1;
    if (rank == circle)
        return (int)((int64_t)round * ((circle + 1) / 2) % circle);
    int partner = (round - rank + circle) % circle;
    return partner == rank && circle < size ? circle : partner;
}

static void exchange(int peer, const void *own, void *theirs, size_t bytes)
{
    engine_post_receive(peer, TAG_COMPARE, theirs, bytes);
    engine_post_send(peer, TAG_COMPARE, own, bytes);
    engine_wait_all();
}

static bool synchronize(const struct survey *survey, int peer)
{
    /* The partner may have had to sit out a timeout in each round so far, but only once for each peer. */
    int timeouts = survey->rounds_begun < engine_world.size ? survey->rounds_begun : engine_world.size;
    uint64_t timeout_ms = (uint64_t)survey->options->timeout_ms * (uint64_t)(timeouts + 1);
    engine_set_timeout(timeout_ms < INT32_MAX ? (uint32_t)timeout_ms : INT32_MAX);
    bench_synchronize(peer);
    engine_set_timeout(survey->options->timeout_ms);
    return !bench_failure.has_failed;
}

static void keep_better(enum pair_figure figure, double *kept, double value)
{
    if (pair_is_better(figure, value, *kept))
        *kept = value;
}

static uint32_t count_iterations(const struct bench_options *options, enum pair_figure figure, bool is_repeat)
{
    if (options->iterations == 0)
        return figure == PAIR_LATENCY ? PING_PONGS : WINDOWS;
    uint32_t fewest = figure == PAIR_LATENCY ? FEWEST_PING_PONGS_AGAIN : FEWEST_WINDOWS_AGAIN;
    return is_repeat && options->iterations < fewest ? fewest : options->iterations;
}

static void measure(struct survey *survey, int peer, enum pair_figure figure)
{
    struct pair *pair = &survey->pairs[peer];
    struct bench_options own = *survey->options;
    own.iterations = count_iterations(survey->options, figure, pair->measurements > 0);
    own.warmup = own.warmup != UINT32_MAX ? own.warmup : WARMUP;
    struct bench_trial trial = {
        .options = &own, .bytes = figure == PAIR_LATENCY ? LATENCY_BYTES : own.sizes[own.size_count - 1]};
    if (figure == PAIR_LATENCY)
        bench_latency_with(&trial, peer);
    else
        bench_bandwidth_with(&trial, peer);

    /* Only the lower rank times. */
    if (engine_world.rank < peer && !bench_failure.has_failed) {
        struct bench_summary summary = bench_trial_summarize(&trial);
        if (pair_is_better(figure, summary.p50, pair->median[figure])) {
            pair->median[figure] = summary.p50;
            pair->mean[figure] = summary.mean;
        }
    }
    bench_buffer_free(trial.times);
}

/* Only the receiver can find a wrong byte, so it reports a failure too. */
static void report(const struct pair *pair, int peer, bool is_reachable)
{
    bool is_first = engine_world.rank < peer;
    if (!is_first && !bench_failure.has_failed)
        return;
    struct bench_line *line = bench_line_start("pair");
    bench_line_number(line, "from", is_first ? engine_world.rank : peer);
    bench_line_number(line, "to", is_first ? peer : engine_world.rank);
    bench_line_bool(line, "reachable", is_reachable);
    bench_line_number(line, "latencyUs", pair->median[PAIR_LATENCY]);
    bench_line_number(line, "bandwidthMBps", pair->median[PAIR_BANDWIDTH]);
    bench_line_number(line, "meanLatencyUs", pair->mean[PAIR_LATENCY]);
    bench_line_number(line, "meanBandwidthMBps", pair->mean[PAIR_BANDWIDTH]);
    bench_line_number(line, "measurements", pair->measurements);
    bench_line_text(line, "error", bench_failure.has_failed ? bench_failure.text : NULL);
    bench_line_end(line);
}

static void measure_first(struct survey *survey, int peer)
{
    struct pair *pair = &survey->pairs[peer];
    *pair = (struct pair){.median = {NAN, NAN}, .mean = {NAN, NAN}};
    bool is_reachable = synchronize(survey, peer);
    measure(survey, peer, PAIR_LATENCY);
    measure(survey, peer, PAIR_BANDWIDTH);
    pair->measurements = 1;
    report(pair, peer, is_reachable);
}

/* Tells the higher rank what the lower has timed, and both whether they share a host. */
static void share_pair(struct survey *survey, int peer)
{
    struct pair *pair = &survey->pairs[peer];
    struct shared_pair own = {{pair->median[PAIR_LATENCY], pair->median[PAIR_BANDWIDTH]},
                              engine_world.rank - engine_world.local_rank};
    struct shared_pair theirs;
    synchronize(survey, peer);
    exchange(peer, &own, &theirs, sizeof own);
    if (bench_failure.has_failed)
        return;
    pair->is_across_hosts = theirs.first_rank_of_host != own.first_rank_of_host;
    const struct shared_pair *timed = engine_world.rank < peer ? &own : &theirs;
    for (int figure = 0; pair->is_across_hosts && figure < PAIR_FIGURE_COUNT; figure++)
        keep_better(figure, &survey->own_best[figure], timed->median[figure]);
}

/* Every rank meets every other, so after a pass of this each knows the best pair of all. */
static void share_best(struct survey *survey, int peer)
{
    double theirs[PAIR_FIGURE_COUNT];
    synchronize(survey, peer);
    exchange(peer, survey->own_best, theirs, sizeof theirs);
    for (int figure = 0; !bench_failure.has_failed && figure < PAIR_FIGURE_COUNT; figure++)
        keep_better(figure, &survey->overall_best[figure], theirs[figure]);
}

/* A bit for each figure that this end wants measured again. */
static uint32_t find_suspects(const struct survey *survey, const struct pair *pair)
{
    bool could_clear_rank = pair->is_across_hosts && survey->repeats_in_pass < PAIRS_A_RECHECK;
    uint32_t suspects = 0;
    for (int figure = 0; figure < PAIR_FIGURE_COUNT; figure++) {
        bool is_behind = pair_rank_is_behind(survey->options, figure, survey->own_best[figure],
                                             survey->overall_best[figure]);
        if (pair_is_past_limit(survey->options, figure, pair->median[figure]) ||
            (is_behind && could_clear_rank))
            suspects |= 1U << figure;
    }
    return suspects;
}

/* The bits that either end has set, or none after a failure. */
static uint32_t combine(int peer, uint32_t own)
{
    uint32_t theirs = 0;
    exchange(peer, &own, &theirs, sizeof own);
    return bench_failure.has_failed ? 0 : own | theirs;
}

static uint64_t processor_time_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

/* Returns whether something else took this rank's processor meanwhile. A rank spins while it waits, so that
 * shows in the time that it has used. */
static bool measure_again(struct survey *survey, int peer, uint32_t suspects)
{
    uint64_t started_ns = bench_now_ns();
    uint64_t used_before_ns = processor_time_ns();
    for (int figure = 0; figure < PAIR_FIGURE_COUNT; figure++) {
        if (suspects & (1U << figure))
            measure(survey, peer, figure);
    }
    survey->pairs[peer].measurements++;
    return 100 * (processor_time_ns() - used_before_ns) < UNDISTURBED_PERCENT * (bench_now_ns() - started_ns);
}

/* Goes on until the pair is cleared, a measurement was undisturbed at both ends, or the time is up. */
static void repeat(struct survey *survey, int peer, uint32_t suspects)
{
    uint64_t deadline_ns = bench_now_ns() + REPEAT_FOR_MS * UINT64_C(1000000);
    while (suspects != 0) {
        bool was_disturbed = combine(peer, measure_again(survey, peer, suspects));
        bool is_late = combine(peer, bench_now_ns() > deadline_ns);
        share_pair(survey, peer);
        suspects = was_disturbed && !is_late ? combine(peer, find_suspects(survey, &survey->pairs[peer])) : 0;
    }
}

static void measure_suspects(struct survey *survey, int peer)
{
    struct pair *pair = &survey->pairs[peer];
    uint32_t own = find_suspects(survey, pair);
    synchronize(survey, peer);
    uint32_t suspects = combine(peer, own);
    if (suspects == 0)
        return;
    if (own != 0 && survey->repeats_in_pass == 0)
        poll(NULL, 0, PAUSE_MS);
    synchronize(survey, peer);
    repeat(survey, peer, suspects);
    survey->repeats_in_pass += own != 0;
    report(pair, peer, true);
}

/*
 * A peer that is lost between measurements leaves its pair as it was measured: it may be of an older version,
 * which ends after the first pass, and a rank's death is reported by its agent.
 */
static void run_pass(struct survey *survey, void (*visit)(struct survey *survey, int peer))
{
    int size = engine_world.size;
    survey->repeats_in_pass = 0;
    for (int round = 0; round < size - 1 + size % 2; round++) {
        int peer = partner_in(round, engine_world.rank, size);
        survey->rounds_begun++;
        if (peer == engine_world.rank || survey->pairs[peer].is_given_up)
            continue;
        visit(survey, peer);
        survey->pairs[peer].is_given_up = bench_failure.has_failed;
        if (bench_failure.has_failed)
            engine_recover(peer);
    }
}

void bench_pairs(const struct bench_options *options)
{
    struct bench_buffer pairs = bench_buffer_create((size_t)engine_world.size * sizeof(struct pair));
    if (bench_failure.has_failed)
        return;
    struct survey survey = {.options = options,
                            .pairs = (struct pair *)pairs.bytes,
                            .own_best = {NAN, NAN},
                            .overall_best = {NAN, NAN}};
    engine_connect_all();
    run_pass(&survey, measure_first);
    for (int recheck = 0; recheck < RECHECKS; recheck++) {
        run_pass(&survey, share_pair);
        run_pass(&survey, share_best);
        run_pass(&survey, measure_suspects);
    }
    bench_buffer_free(pairs);
}
