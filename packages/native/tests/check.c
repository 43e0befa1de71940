#include "tests/check.h"

#include "telemetry/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_SEED = 1,
    /* Far beyond any test on a loaded machine: it only turns a hang into a failure. */
    HANG_SECONDS = 120,
    /* A check inside a loop may fail thousands of times. */
    MAX_REPORTS = 10,
    MAX_QUOTED_BYTES = 2000,
};

static const char *current_test = "main";
static atomic_int check_count;
static atomic_int failure_count;
static int passed_tests;
static int failed_tests;
static uint64_t seed = DEFAULT_SEED;
static uint64_t draw_count;

/* Counts a check, and returns whether the caller is to describe its failure. */
static bool begin_report(bool holds, const char *file, int line)
{
    check_count++;
    if (holds || ++failure_count > MAX_REPORTS)
        return false;
    fprintf(stderr, "%s:%d: %s: ", file, line, current_test);
    return true;
}

bool check_that(bool holds, const char *expression, const char *file, int line)
{
    if (begin_report(holds, file, line))
        fprintf(stderr, "%s is false\n", expression);
    return holds;
}

bool check_equal(int64_t actual, int64_t expected, const char *expression, const char *file, int line)
{
    if (begin_report(actual == expected, file, line))
        fprintf(stderr, "%s is %" PRId64 ", not %" PRId64 "\n", expression, actual, expected);
    return actual == expected;
}

bool check_contains(const char *text, const char *part, bool is_wanted, const char *file, int line)
{
    bool holds = text && (strstr(text, part) != NULL) == is_wanted;
    if (begin_report(holds, file, line))
        fprintf(stderr, "expected %s`%s` in: %.*s\n", is_wanted ? "" : "no ", part, MAX_QUOTED_BYTES,
                text ? text : "(null)");
    return holds;
}

void check_give_up(const char *expression, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s: cannot go on without %s (errno: %s)\n", file, line, current_test, expression,
            strerror(errno));
    exit(EXIT_FAILURE);
}

static void report_hang(int signal_number)
{
    static const char VERDICT[] = " hangs\n";
    (void)signal_number;
    if (write(STDERR_FILENO, current_test, strlen(current_test)) > 0)
        (void)!write(STDERR_FILENO, VERDICT, sizeof VERDICT - 1);
    _exit(EXIT_FAILURE);
}

void check_run(void (*test)(void), const char *name)
{
    const char *chosen_seed = getenv("RANKWATCH_TEST_SEED");
    seed = chosen_seed ? strtoull(chosen_seed, NULL, 10) : DEFAULT_SEED;
    draw_count = 0;
    current_test = name;
    check_count = 0;
    failure_count = 0;

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = report_hang}, NULL);
    alarm(HANG_SECONDS);
    test();
    alarm(0);

    if (check_count > 0 && failure_count == 0) {
        passed_tests++;
        return;
    }
    failed_tests++;
    fprintf(stderr, "FAILED %s: %d of %d checks, seed %" PRIu64 "\n", name, (int)failure_count,
            (int)check_count, seed);
}

int check_finish(void)
{
    printf("%s: %d passed, %d failed\n", program_invocation_short_name, passed_tests, failed_tests);
    return failed_tests == 0 && passed_tests > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

uint64_t check_random(void)
{
    return rw_hash_add(rw_hash_add(seed, ++draw_count), seed);
}

uint32_t check_random_below(uint32_t limit)
{
    return (uint32_t)(((check_random() >> 32) * limit) >> 32);
}
