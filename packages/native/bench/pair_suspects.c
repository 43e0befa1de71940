#include "bench/pair_suspects.h"

#include <math.h>

/* Half of what makes a host slow, since the others' figures may still improve when they are measured again.
 */
static const double SUSPECT_FACTOR = 2;

static double limit_of(const struct bench_options *options, enum pair_figure figure)
{
    return figure == PAIR_LATENCY ? options->max_latency_us : options->min_bandwidth_mbps;
}

bool pair_is_better(enum pair_figure figure, double value, double other)
{
    if (isnan(other))
        return !isnan(value);
    return figure == PAIR_LATENCY ? value < other : value > other;
}

bool pair_is_past_limit(const struct bench_options *options, enum pair_figure figure, double value)
{
    return !isnan(value) && pair_is_better(figure, limit_of(options, figure), value);
}

bool pair_rank_is_behind(const struct bench_options *options, enum pair_figure figure, double own_best,
                         double overall_best)
{
    /* A limit admits whatever is within it. */
    if (!isnan(limit_of(options, figure)))
        return false;
    double times_worse = figure == PAIR_LATENCY ? own_best / overall_best : overall_best / own_best;
    return times_worse >= SUSPECT_FACTOR;
}
