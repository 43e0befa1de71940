/* The benchmarks, by OSU's methods. Each plans its trial, runs it, and says how its times are to be read. */
#ifndef RW_BENCH_BENCHMARKS_H
#define RW_BENCH_BENCHMARKS_H

#include "bench/trial.h"

/* point_to_point.c. The lower rank of a pair sends first, and times. */
void bench_latency(struct bench_trial *trial);
void bench_bandwidth(struct bench_trial *trial);
void bench_bibandwidth(struct bench_trial *trial);
void bench_message_rate(struct bench_trial *trial);
void bench_latency_with(struct bench_trial *trial, int peer);
/* Here the end that sends times, whichever it is. */
void bench_bandwidth_with(struct bench_trial *trial, int peer, bool sends);
/* Returns once the peer has called it too. */
void bench_synchronize(int peer);

/* collectives.c */
void bench_barrier(struct bench_trial *trial);
void bench_bcast(struct bench_trial *trial);
void bench_allreduce(struct bench_trial *trial);
void bench_alltoall(struct bench_trial *trial);

/* connect.c */
void bench_connect(struct bench_trial *trial);

/* pairs.c. It writes lines of its own instead of rows. */
void bench_pairs(const struct bench_options *options);

#endif
