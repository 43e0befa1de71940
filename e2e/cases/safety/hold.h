/* A correct program looks stuck for as long as the file `hold` exists. A test removes it once a proof is
 * overdue. */
#ifndef HOLD_H
#define HOLD_H

#include <stdbool.h>
#include <time.h>
#include <unistd.h>

static inline bool is_held(void)
{
    return access("hold", F_OK) == 0;
}

static inline void hold(void)
{
    while (is_held())
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

/* A thread that sleeps inside a call is plainly not in the library's progress loop. One that computes may be.
 */
static inline void compute_while_held(void)
{
    while (is_held()) {
        for (volatile int step = 0; step < 1000000; step++)
            continue;
    }
}

#endif
