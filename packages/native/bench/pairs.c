/*
 * Reachability, latency and the bandwidth each way of every pair of ranks. In each round every rank has one
 * partner, so a pass over N ranks takes N rounds at most. Nothing involves more than two ranks, so a pair
 * that fails holds up nobody for good.
 *
 * The first pass measures every pair. Then the ranks compare their figures, and measure the suspects again.
 */
#include "bench/benchmarks.h"
#include "bench/pair.h"

#include <math.h>
#include <poll.h>

enum {
    RECHECKS = 2,
    /* One good pair clears a rank that is behind, so a slow host need not repeat all of its pairs. */
    PAIRS_A_RECHECK = 4,
    /* For whatever disturbed the last measurement to pass. */
    PAUSE_MS = 250,
    /* On a busy host only some measurements are undisturbed, and a pair gets this long to find one. */
    REPEAT_FOR_MS = 1000,
};

struct survey {
    const struct bench_options *options;
    /* By peer. */
    struct pair *pairs;
    /* Of the pairs that join two hosts: this rank's, and all that it has heard of. */
    double own_best[PAIR_FIGURE_COUNT];
    double overall_best[PAIR_FIGURE_COUNT];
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

static void keep_better(enum pair_figure figure, double *kept, double value)
{
    if (pair_is_better(figure, value, *kept))
        *kept = value;
}

static bool measure(struct survey *survey, struct pair *pair, enum pair_figure figure)
{
    bool was_disturbed = pair_measure(pair, survey->options, figure);
    if (pair->is_across_hosts)
        keep_better(figure, &survey->own_best[figure], pair->median[figure]);
    return was_disturbed;
}

/*
 * What could not be delivered blocks its connection, so the other direction needs a new one. That also tells
 * a direction that fails from a peer that has gone.
 */
static void try_other_direction(struct survey *survey, struct pair *pair, enum pair_figure failed)
{
    struct account {
        enum pair_figure failed;
        struct bench_failure cause;
    } own = {failed, bench_failure}, theirs = {0};
    if (!own.cause.is_peer_lost)
        pair_report(pair);
    pair->is_given_up = true;
    engine_recover(pair->peer);
    if (engine_reconnect(pair->peer))
        pair_exchange(pair, &own, &theirs, sizeof own);
    if (!bench_failure.has_failed && theirs.failed == pair_mirror(failed)) {
        theirs.cause.text[sizeof theirs.cause.text - 1] = '\0';
        own.cause = own.cause.is_peer_lost ? theirs.cause : own.cause;
        pair_measure(pair, survey->options, theirs.failed);
        if (!bench_failure.has_failed) {
            pair_report_one_way(pair, failed, own.cause.text);
            return;
        }
    }
    bench_failure = own.cause;
}

static void measure_first(struct survey *survey, struct pair *pair)
{
    pair_meet(pair);
    pair->is_reachable = !bench_failure.has_failed;
    /* Ranks are placed in blocks, so this names the host. */
    int first_rank_of_host = engine_world.rank - engine_world.local_rank;
    int first_rank_there = first_rank_of_host;
    pair_exchange(pair, &first_rank_of_host, &first_rank_there, sizeof first_rank_there);
    pair->is_across_hosts = first_rank_there != first_rank_of_host;

    for (int turn = 0; turn < PAIR_FIGURE_COUNT && !bench_failure.has_failed; turn++) {
        enum pair_figure figure = pair_figure_at(pair, turn);
        measure(survey, pair, figure);
        if (bench_failure.has_failed && figure != PAIR_LATENCY) {
            try_other_direction(survey, pair, figure);
            return;
        }
    }
    if (!bench_failure.has_failed)
        pair_report(pair);
}

/* Every rank meets every other, so after a pass of this each knows the best pair of all. */
static void share_best(struct survey *survey, struct pair *pair)
{
    double theirs[PAIR_FIGURE_COUNT];
    pair_meet(pair);
    pair_exchange(pair, survey->own_best, theirs, sizeof theirs);
    for (int figure = 0; !bench_failure.has_failed && figure < PAIR_FIGURE_COUNT; figure++) {
        keep_better(figure, &survey->overall_best[figure], survey->own_best[figure]);
        keep_better(figure, &survey->overall_best[figure], theirs[figure]);
    }
}

static bool is_suspect(const struct survey *survey, const struct pair *pair, enum pair_figure figure)
{
    const struct bench_options *options = survey->options;
    double best = survey->overall_best[figure];
    if (pair_is_past_limit(options, figure, pair->median[figure]))
        return true;
    bool could_clear_rank = survey->repeats_in_pass < PAIRS_A_RECHECK &&
                            pair_rank_is_behind(options, figure, survey->own_best[figure], best);
    return pair->is_across_hosts &&
           (could_clear_rank || pair_direction_is_behind(options, figure, pair->median[figure], best));
}

/* A bit for each figure that this end wants measured again, by its turn, which is the same at both ends. */
static uint32_t find_suspects(const struct survey *survey, const struct pair *pair)
{
    uint32_t suspects = 0;
    for (int turn = 0; turn < PAIR_FIGURE_COUNT; turn++)
        suspects |= (uint32_t)is_suspect(survey, pair, pair_figure_at(pair, turn)) << turn;
    return suspects;
}

/* Returns whether it was disturbed. */
static bool measure_again(struct survey *survey, struct pair *pair, uint32_t suspects)
{
    bool was_disturbed = false;
    for (int turn = 0; turn < PAIR_FIGURE_COUNT; turn++) {
        if (suspects & (1U << turn))
            was_disturbed |= measure(survey, pair, pair_figure_at(pair, turn));
    }
    pair->measurements++;
    return was_disturbed;
}

/* Goes on until the pair is cleared, a measurement was undisturbed at both ends, or the time is up. */
static void repeat(struct survey *survey, struct pair *pair, uint32_t suspects)
{
    uint64_t deadline_ns = bench_now_ns() + REPEAT_FOR_MS * UINT64_C(1000000);
    while (suspects != 0) {
        bool was_disturbed = measure_again(survey, pair, suspects);
        bool is_late = pair_combine(pair, bench_now_ns() > deadline_ns);
        suspects = was_disturbed && !is_late ? pair_combine(pair, find_suspects(survey, pair)) : 0;
    }
}

static void measure_suspects(struct survey *survey, struct pair *pair)
{
    uint32_t own = find_suspects(survey, pair);
    pair_meet(pair);
    uint32_t suspects = pair_combine(pair, own);
    if (suspects == 0)
        return;
    if (own != 0 && survey->repeats_in_pass == 0)
        poll(NULL, 0, PAUSE_MS);
    pair_meet(pair);
    repeat(survey, pair, suspects);
    survey->repeats_in_pass += own != 0;
    if (!bench_failure.has_failed)
        pair_report(pair);
}

/* A peer that is lost after its pair was measured fails that pair all the same. */
static void run_pass(struct survey *survey, void (*visit)(struct survey *survey, struct pair *pair))
{
    int size = engine_world.size;
    survey->repeats_in_pass = 0;
    for (int round = 0; round < size - 1 + size % 2; round++) {
        struct pair *pair = &survey->pairs[partner_in(round, engine_world.rank, size)];
        if (pair->peer == engine_world.rank || pair->is_given_up)
            continue;
        visit(survey, pair);
        if (!bench_failure.has_failed)
            continue;
        pair_report(pair);
        pair->is_given_up = true;
        engine_recover(pair->peer);
    }
}

void bench_pairs(const struct bench_options *options)
{
    struct bench_buffer pairs = bench_buffer_create((size_t)engine_world.size * sizeof(struct pair));
    if (bench_failure.has_failed)
        return;
    struct survey survey = {.options = options,
                            .pairs = (struct pair *)pairs.bytes,
                            .own_best = {NAN, NAN, NAN},
                            .overall_best = {NAN, NAN, NAN}};
    for (int peer = 0; peer < engine_world.size; peer++)
        survey.pairs[peer] = (struct pair){
            .peer = peer, .median = {NAN, NAN, NAN}, .mean = {NAN, NAN, NAN}, .measurements = 1};
    engine_connect_all();
    run_pass(&survey, measure_first);
    for (int recheck = 0; recheck < RECHECKS; recheck++) {
        run_pass(&survey, share_best);
        run_pass(&survey, measure_suspects);
    }
    bench_buffer_free(pairs);
}
