/*
 * Which pairs to measure again. Every pair that could get a host called slow is suspected here, and some
 * more. The verdict itself is not made by the ranks: see core/src/bench/acceptance.ts.
 */
#ifndef RW_BENCH_PAIR_SUSPECTS_H
#define RW_BENCH_PAIR_SUSPECTS_H

#include "bench/options.h"

enum pair_figure {
    /* In microseconds. */
    PAIR_LATENCY,
    /* In MB/s. */
    PAIR_BANDWIDTH,
    PAIR_FIGURE_COUNT,
};

/* Whether `value` is better than `other`. NAN is "not measured", and worse than anything. */
bool pair_is_better(enum pair_figure figure, double value, double other);

bool pair_is_past_limit(const struct bench_options *options, enum pair_figure figure, double value);

/* `own_best` is of a rank's pairs with other hosts, and `overall_best` of all ranks' such pairs. */
bool pair_rank_is_behind(const struct bench_options *options, enum pair_figure figure, double own_best,
                         double overall_best);

#endif
