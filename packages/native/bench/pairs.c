/*
 * Reachability, latency and bandwidth of every pair of ranks. In each round every rank has one partner, so N
 * ranks take N rounds at most. Nothing involves more than two ranks, so a pair that fails holds up nobody for
 * good.
 */
#include "bench/benchmarks.h"

#include <math.h>

enum {
    LATENCY_BYTES = 8,
    /* Fewer than the benchmarks' own, since there are many pairs. */
    PING_PONGS = 200,
    WINDOWS = 4,
    WARMUP = 2,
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

static double measure(const struct bench_options *options, void (*benchmark)(struct bench_trial *, int),
                      int peer, size_t bytes, uint32_t iterations)
{
    struct bench_options own = *options;
    own.iterations = options->iterations ? options->iterations : iterations;
    own.warmup = options->warmup != UINT32_MAX ? options->warmup : WARMUP;
    struct bench_trial trial = {.options = &own, .bytes = bytes};
    benchmark(&trial, peer);
    double mean = bench_failure.has_failed ? NAN : bench_trial_summarize(&trial).mean;
    bench_buffer_free(trial.times);
    return mean;
}

static void test_pair(const struct bench_options *options, int peer, int round)
{
    /* The partner may have had to sit out a timeout in each round so far. */
    uint64_t patience_ms = (uint64_t)options->timeout_ms * (uint64_t)(round + 2);
    engine_set_timeout(patience_ms < INT32_MAX ? (uint32_t)patience_ms : INT32_MAX);
    bench_meet(peer);
    engine_set_timeout(options->timeout_ms);
    bool is_reachable = !bench_failure.has_failed;
    double latency = measure(options, bench_latency_with, peer, LATENCY_BYTES, PING_PONGS);
    double bandwidth =
        measure(options, bench_bandwidth_with, peer, options->sizes[options->size_count - 1], WINDOWS);

    /* Only the receiver can find a wrong byte, so it reports a failure too. */
    bool is_first = engine_world.rank < peer;
    if (is_first || bench_failure.has_failed) {
        struct bench_line *line = bench_line_start("pair");
        bench_line_number(line, "from", is_first ? engine_world.rank : peer);
        bench_line_number(line, "to", is_first ? peer : engine_world.rank);
        bench_line_bool(line, "reachable", is_reachable);
        bench_line_number(line, "latencyUs", is_first ? latency : NAN);
        bench_line_number(line, "bandwidthMBps", is_first ? bandwidth : NAN);
        bench_line_text(line, "error", bench_failure.has_failed ? bench_failure.text : NULL);
        bench_line_end(line);
    }
    if (bench_failure.has_failed)
        engine_recover(peer);
}

void bench_pairs(const struct bench_options *options)
{
    int size = engine_world.size;
    engine_connect_all();
    for (int round = 0; round < size - 1 + size % 2; round++) {
        int partner = partner_in(round, engine_world.rank, size);
        if (partner != engine_world.rank)
            test_pair(options, partner, round);
    }
}
