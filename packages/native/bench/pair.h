/* One pair of ranks: measuring a figure, after which both ends know it, and reporting them all. */
#ifndef RW_BENCH_PAIR_H
#define RW_BENCH_PAIR_H

#include "bench/pair_suspects.h"

struct pair {
    int peer;
    /* The best median so far, or NAN. Noise only ever slows a pair down. */
    double median[PAIR_FIGURE_COUNT];
    /* Of the measurement that gave the median. */
    double mean[PAIR_FIGURE_COUNT];
    /* In some measurement of it, both ends had their processors to themselves. */
    bool was_undisturbed[PAIR_FIGURE_COUNT];
    uint32_t measurements;
    bool is_reachable;
    bool is_across_hosts;
    bool is_given_up;
};

/* Both ends take the figures in this order: the latency, and then the bandwidth from the lower rank first. */
enum pair_figure pair_figure_at(const struct pair *pair, int turn);

void pair_exchange(const struct pair *pair, const void *own, void *theirs, uint32_t bytes);

/* The bits that either end has set, or none after a failure. */
uint32_t pair_combine(const struct pair *pair, uint32_t own);

/* Returns once the peer has come to this pair too, however long other pairs keep it. */
void pair_meet(const struct pair *pair);

/* Returns whether other work took either end's processor meanwhile. */
bool pair_measure(struct pair *pair, const struct bench_options *options, enum pair_figure figure);

/* The lower rank reports the figures. Only the receiver can find a wrong byte, so both report a failure. */
void pair_report(const struct pair *pair);

/* Reports a pair that works in only one direction. `failed` is the other, and `cause` says how it failed. */
void pair_report_one_way(const struct pair *pair, enum pair_figure failed, const char *cause);

#endif
