#include "bench/pair_suspects.h"

#include <math.h>

/* Half of what makes a host or a direction slow, since the others' figures may still improve when they are
 * measured again. */
static const double RANK_FACTOR = 2;
static const double DIRECTION_FACTOR = 10;

enum pair_figure pair_mirror(enum pair_figure figure)
{
    if (figure == PAIR_LATENCY)
        return figure;
    return figure == PAIR_SENDING ? PAIR_RECEIVING : PAIR_SENDING;
}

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

static bool is_behind(const struct bench_options *options, enum pair_figure figure, double value, double best,
                      double factor)
{
    /* A limit admits whatever is within it. */
    if (!isnan(limit_of(options, figure)))
        return false;
    return (figure == PAIR_LATENCY ? value / best : best / value) >= factor;
}

bool pair_rank_is_behind(const struct bench_options *options, enum pair_figure figure, double own_best,
                         double overall_best)
{
    return is_behind(options, figure, own_best, overall_best, RANK_FACTOR);
}

bool pair_direction_is_behind(const struct bench_options *options, enum pair_figure figure, double value,
                              double overall_best)
{
    return figure != PAIR_LATENCY && is_behind(options, figure, value, overall_best, DIRECTION_FACTOR);
}
