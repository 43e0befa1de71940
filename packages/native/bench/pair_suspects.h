/*
 * Which pairs to measure again. Every pair that could get a host called slow is suspected here, and some
 * more. The verdict itself is not made by the ranks: see core/src/bench/acceptance.ts.
 */
#ifndef RW_BENCH_PAIR_SUSPECTS_H
#define RW_BENCH_PAIR_SUSPECTS_H

#include "bench/options.h"

/* As one end of the pair sees them. */
enum pair_figure {
    /* In microseconds. */
    PAIR_LATENCY,
    /* In MB/s, to the peer and from it. */
    PAIR_SENDING,
    PAIR_RECEIVING,
    PAIR_FIGURE_COUNT,
};

/* What the other end calls the same figure. */
enum pair_figure pair_mirror(enum pair_figure figure);

/* Whether `value` is better than `other`. NAN is "not measured", and worse than anything. */
bool pair_is_better(enum pair_figure figure, double value, double other);

bool pair_is_past_limit(const struct bench_options *options, enum pair_figure figure, double value);

/* `own_best` is of a rank's pairs with other hosts, and `overall_best` of all ranks' such pairs. */
bool pair_rank_is_behind(const struct bench_options *options, enum pair_figure figure, double own_best,
                         double overall_best);

/* Whether one direction between two hosts is far enough behind to be called slow by itself. */
bool pair_direction_is_behind(const struct bench_options *options, enum pair_figure figure, double value,
                              double overall_best);

#endif
