#include "bench/options.h"

#include "bench/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BYTES = 1 << 30,
    MAX_ITERATIONS = 10000000,
    MAX_RANKS = 1 << 20,
};

/* One of `flag`, `text`, `real` and `numbers` is set. Numbers without a count are a single one. */
struct option {
    const char *name;
    bool *flag;
    const char **text;
    double *real;
    uint32_t *numbers;
    uint32_t lowest;
    uint32_t highest;
    uint32_t *count;
    uint32_t capacity;
};

static bool parse_numbers(const struct option *option, const char *value)
{
    uint32_t capacity = option->count ? option->capacity : 1;
    const char *next = value;
    for (uint32_t count = 0; count < capacity && *next >= '0' && *next <= '9';) {
        char *end;
        unsigned long long number = strtoull(next, &end, 10);
        if (number < option->lowest || number > option->highest || (*end != ',' && *end != '\0'))
            break;
        option->numbers[count++] = (uint32_t)number;
        if (option->count)
            *option->count = count;
        if (*end == '\0')
            return true;
        next = end + 1;
    }
    return bench_fail(-1, "%s takes up to %u whole numbers from %u to %u, not \"%s\"", option->name, capacity,
                      option->lowest, option->highest, value);
}

static bool parse_real(const struct option *option, const char *value)
{
    char *end;
    *option->real = strtod(value, &end);
    if (end != value && *end == '\0' && *option->real >= 0)
        return true;
    return bench_fail(-1, "%s takes a number from 0 up, not \"%s\"", option->name, value);
}

static bool parse_words(const struct option *table, int count, char **words)
{
    for (int index = 0; index < count; index++) {
        const struct option *option = table;
        while (option->name && strcmp(option->name, words[index]) != 0)
            option++;
        if (!option->name)
            return bench_fail(-1, "there is no option %s", words[index]);
        if (option->flag)
            *option->flag = true;
        else if (++index == count)
            return bench_fail(-1, "%s needs a value", option->name);
        else if (option->text)
            *option->text = words[index];
        else if (option->real ? !parse_real(option, words[index]) : !parse_numbers(option, words[index]))
            return false;
    }
    return true;
}

bool bench_options_parse(struct bench_options *options, int count, char **words)
{
    *options = (struct bench_options){.sizes = {8},
                                      .size_count = 1,
                                      .warmup = UINT32_MAX,
                                      .window = 64,
                                      .max_latency_us = NAN,
                                      .min_bandwidth_mbps = NAN,
                                      .size = 1,
                                      .run = "",
                                      .host = "localhost",
                                      .inside = "shm",
                                      .timeout_ms = 120000};
    const struct option table[] = {
        {"--sizes", .numbers = options->sizes, 0, MAX_BYTES, &options->size_count, BENCH_MAX_SIZES},
        {"--cpus", .numbers = options->cpus, 0, BENCH_MAX_CPUS - 1, &options->cpu_count, BENCH_MAX_CPUS},
        {"--iterations", .numbers = &options->iterations, .lowest = 1, .highest = MAX_ITERATIONS},
        {"--warmup", .numbers = &options->warmup, .highest = MAX_ITERATIONS},
        {"--window", .numbers = &options->window, .lowest = 1, .highest = BENCH_MAX_WINDOW},
        {"--validate", .flag = &options->validates},
        {"--compute-ms", .numbers = &options->compute_ms, .highest = INT32_MAX},
        {"--sleep-ms", .numbers = &options->sleep_ms, .highest = INT32_MAX},
        {"--slow", .flag = &options->is_slow},
        {"--slow-turns-after-ms", .numbers = &options->slow_turns_after_ms, .highest = INT32_MAX},
        {"--max-latency-us", .real = &options->max_latency_us},
        {"--min-bandwidth-mbps", .real = &options->min_bandwidth_mbps},
        {"--first-rank", .numbers = &options->first_rank, .highest = MAX_RANKS - 1},
        {"--rank-count", .numbers = &options->rank_count, .highest = MAX_RANKS},
        {"--rank", .numbers = &options->rank, .highest = MAX_RANKS - 1},
        {"--size", .numbers = &options->size, .lowest = 1, .highest = MAX_RANKS},
        {"--local-rank", .numbers = &options->local_rank, .highest = MAX_RANKS - 1},
        {"--run", .text = &options->run},
        {"--host", .text = &options->host},
        {"--inside", .text = &options->inside},
        {"--between", .text = &options->between},
        {"--device", .text = &options->device},
        {"--provider", .text = &options->provider},
        {"--eager-limit", .numbers = &options->eager_limit, .highest = MAX_BYTES},
        {"--rendezvous-above", .numbers = &options->rendezvous_above, .highest = MAX_BYTES},
        {"--timeout-ms", .numbers = &options->timeout_ms, .lowest = 1, .highest = INT32_MAX},
        {"--connect-timeout-ms", .numbers = &options->connect_timeout_ms, .highest = INT32_MAX},
        {"--preconnect", .flag = &options->preconnects},
        {"--thread-safe", .flag = &options->is_thread_safe},
        {"--no-single-copy", .flag = &options->avoids_single_copy},
        {"--yield", .flag = &options->yields},
        {"--nap", .flag = &options->naps},
        {"--outlive-agent", .flag = &options->outlives_agent},
        {"--fault", .text = &options->fault},
        {"--fault-above", .numbers = &options->fault_above, .highest = MAX_BYTES},
        {"--check", .flag = &options->only_checks},
        {0},
    };
    if (count < 2)
        return bench_fail(-1, "this is one rank of a benchmark; start it with `rankwatch bench`");
    options->benchmark = words[1];
    return parse_words(table, count - 2, words + 2);
}
