/* What a rank tells the agent: one JSON object a line on stdout, and its first failure. */
#ifndef RW_BENCH_REPORT_H
#define RW_BENCH_REPORT_H

#include <stdbool.h>
#include <stddef.h>

struct bench_line {
    size_t length;
    char text[4000];
};

/* A line is written whole, in one call, so that ranks which share a pipe do not mix. */
struct bench_line *bench_line_start(const char *type);
void bench_line_number(struct bench_line *line, const char *key, double value);
void bench_line_bool(struct bench_line *line, const char *key, bool value);
/* NULL and empty text are both written as null. */
void bench_line_text(struct bench_line *line, const char *key, const char *value);
void bench_line_end(struct bench_line *line);

struct bench_failure {
    bool has_failed;
    /* The rank at the other end, or -1. */
    int peer;
    /* The connection was closed, so the peer may know a better reason. */
    bool is_peer_lost;
    char text[400];
};

/* Once it has failed, the engine does nothing more, so a benchmark need not check each call. */
extern struct bench_failure bench_failure;

/* Keeps only the first failure. Always returns false. */
__attribute__((format(printf, 2, 3))) bool bench_fail(int peer, const char *format, ...);

#endif
