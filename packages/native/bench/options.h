/* The command line of a benchmark rank. The agent writes it. */
#ifndef RW_BENCH_OPTIONS_H
#define RW_BENCH_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    BENCH_MAX_SIZES = 256,
    BENCH_MAX_CPUS = 4096,
    BENCH_MAX_WINDOW = 1024,
};

struct bench_options {
    const char *benchmark;
    uint32_t sizes[BENCH_MAX_SIZES];
    uint32_t size_count;
    /* 0 leaves the number to the benchmark. So does UINT32_MAX for the warm-up. */
    uint32_t iterations;
    uint32_t warmup;
    uint32_t window;
    bool validates;
    /* The work between the iterations of a collective. */
    uint32_t compute_ms;
    uint32_t sleep_ms;
    /* For drills. That work takes longer: always, or after so long whenever it is this rank's turn. */
    bool is_slow;
    uint32_t slow_turns_after_ms;
    /* A host's ranks take these in turn. */
    uint32_t cpus[BENCH_MAX_CPUS];
    uint32_t cpu_count;
    /* What `pairs` asks of every pair, or NAN. */
    double max_latency_us;
    double min_bandwidth_mbps;

    /* The ranks that MPI's launcher is to start on this host. A count of 0 stands for all. */
    uint32_t first_rank;
    uint32_t rank_count;

    /* The rest only the core uses. */
    uint32_t rank;
    uint32_t size;
    uint32_t local_rank;
    const char *run;
    const char *host;
    const char *inside;
    const char *between;
    const char *device;
    const char *provider;
    /* The drill that this rank plays, or NULL. */
    const char *fault;
    uint32_t fault_above;
    uint32_t eager_limit;
    uint32_t rendezvous_above;
    uint32_t timeout_ms;
    uint32_t connect_timeout_ms;
    bool preconnects;
    bool is_thread_safe;
    bool avoids_single_copy;
    bool yields;
    bool naps;
    bool outlives_agent;
    /* Opens the transports, names their devices, and runs nothing. */
    bool only_checks;
};

/* Returns false after bench_fail. */
bool bench_options_parse(struct bench_options *options, int count, char **words);

#endif
