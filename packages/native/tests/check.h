/*
 * The harness of the C tests. A test is a function without arguments; main() passes each to RUN and returns
 * check_finish(). A failed check is reported and the test goes on, so every check returns whether it held.
 */
#ifndef RW_TESTS_CHECK_H
#define RW_TESTS_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#define CHECK(condition) check_that((condition), #condition, __FILE__, __LINE__)
/* For integers. */
#define CHECK_EQUAL(actual, expected) \
    check_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) check_contains((text), (part), true, __FILE__, __LINE__)
#define CHECK_LACKS(text, part) check_contains((text), (part), false, __FILE__, __LINE__)
/* Ends the program: for set-up without which the test cannot go on. */
#define REQUIRE(condition) ((condition) ? (void)0 : check_give_up(#condition, __FILE__, __LINE__))
/* A test that checks nothing fails. One that hangs ends the program. */
#define RUN(test) check_run(test, #test)

/* Prints the totals, and returns the program's exit status. */
int check_finish(void);

/* Starts again for each test, from RANKWATCH_TEST_SEED or a fixed seed. For one thread only. */
uint64_t check_random(void);
/* From 0 to limit - 1. */
uint32_t check_random_below(uint32_t limit);

bool check_that(bool holds, const char *expression, const char *file, int line);
bool check_equal(int64_t actual, int64_t expected, const char *expression, const char *file, int line);
bool check_contains(const char *text, const char *part, bool is_wanted, const char *file, int line);
_Noreturn void check_give_up(const char *expression, const char *file, int line);
void check_run(void (*test)(void), const char *name);

#endif
