/* One rank of a benchmark. It exits with 1 if the run failed, and with 2 if it was asked for the impossible.
 */
#include "bench/benchmarks.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <string.h>

enum rank_rule {
    TWO_OR_MORE,
    EXACTLY_TWO,
    EVEN,
};

static const struct benchmark {
    const char *name;
    /* NULL for pairs. */
    void (*run)(struct bench_trial *trial);
    enum rank_rule ranks;
    bool has_sizes;
} BENCHMARKS[] = {
    {"latency", bench_latency, EXACTLY_TWO, true},         {"bandwidth", bench_bandwidth, EXACTLY_TWO, true},
    {"bibandwidth", bench_bibandwidth, EXACTLY_TWO, true}, {"message-rate", bench_message_rate, EVEN, true},
    {"barrier", bench_barrier, TWO_OR_MORE, false},        {"bcast", bench_bcast, TWO_OR_MORE, true},
    {"allreduce", bench_allreduce, TWO_OR_MORE, true},     {"alltoall", bench_alltoall, TWO_OR_MORE, true},
    {"connect", bench_connect, TWO_OR_MORE, false},        {"pairs", NULL, TWO_OR_MORE, true},
};

static const struct benchmark *find_benchmark(const char *name)
{
    int size = engine_world.size;
    for (const struct benchmark *each = BENCHMARKS; each < BENCHMARKS + sizeof BENCHMARKS / sizeof *each;
         each++) {
        if (strcmp(each->name, name) != 0)
            continue;
        if (size >= 2 && (each->ranks != EXACTLY_TWO || size == 2) && (each->ranks != EVEN || size % 2 == 0))
            return each;
        bench_fail(-1, "%s cannot run on %d rank%s", name, size,
                   size == 1 ? "; if more were started, the launcher is not that of the MPI library" : "s");
        return NULL;
    }
    bench_fail(-1, "there is no benchmark %s", name);
    return NULL;
}

static void pin_and_report(const struct bench_options *options)
{
    double pinned = NAN;
    if (options->cpu_count > 0) {
        uint32_t cpu = options->cpus[(uint32_t)engine_world.local_rank % options->cpu_count];
        cpu_set_t set[BENCH_MAX_CPUS / CPU_SETSIZE];
        CPU_ZERO_S(sizeof set, set);
        CPU_SET_S(cpu, sizeof set, set);
        if (sched_setaffinity(0, sizeof set, set) == 0)
            pinned = cpu;
        else
            bench_fail(-1, "cannot pin to processor %u: %s", cpu, strerror(errno));
    }
    struct bench_line *line = bench_line_start("rank");
    bench_line_number(line, "rank", engine_world.rank);
    bench_line_number(line, "cpu", pinned);
    bench_line_text(line, "library", engine_world.library);
    bench_line_end(line);
}

static void write_row(struct bench_trial *trial)
{
    struct bench_summary summary = bench_trial_summarize(trial);
    struct bench_line *line = bench_line_start("row");
    bench_line_number(line, "sizeBytes", (double)trial->bytes);
    bench_line_number(line, "value", summary.mean);
    bench_line_number(line, "best", summary.best);
    bench_line_number(line, "p50", summary.p50);
    bench_line_number(line, "p90", summary.p90);
    bench_line_number(line, "p99", summary.p99);
    bench_line_number(line, "worst", summary.worst);
    bench_line_number(line, "iterations", trial->iterations);
    bench_line_bool(line, "validated", trial->options->validates);
    bench_line_end(line);
}

/* Gathering also means that no row is written unless every rank has passed its checks. */
static void run(const struct benchmark *benchmark, const struct bench_options *options)
{
    if (!benchmark->run) {
        bench_pairs(options);
        return;
    }
    uint32_t count = benchmark->has_sizes ? options->size_count : 1;
    for (uint32_t index = 0; index < count && !bench_failure.has_failed; index++) {
        struct bench_trial trial = {.options = options,
                                    .bytes = benchmark->has_sizes ? options->sizes[index] : 0};
        benchmark->run(&trial);
        bench_trial_gather(&trial);
        if (engine_world.rank == 0 && !bench_failure.has_failed)
            write_row(&trial);
        bench_buffer_free(trial.times);
    }
    engine_barrier();
}

static int report_failure(int status)
{
    struct bench_line *line = bench_line_start("error");
    bench_line_number(line, "rank", engine_world.rank);
    bench_line_number(line, "peer", bench_failure.peer < 0 ? NAN : (double)bench_failure.peer);
    bench_line_text(line, "message", bench_failure.text);
    bench_line_end(line);
    return status;
}

int main(int count, char **words)
{
    static struct bench_options options;
    if (!bench_options_parse(&options, count, words))
        return report_failure(2);
    engine_identify(&options);
    const struct benchmark *benchmark = find_benchmark(options.benchmark);
    if (!benchmark)
        return report_failure(2);

    pin_and_report(&options);
    engine_open(&options);
    if (!options.only_checks && !bench_failure.has_failed)
        run(benchmark, &options);
    if (!bench_failure.has_failed)
        engine_close();
    return bench_failure.has_failed ? report_failure(1) : 0;
}
