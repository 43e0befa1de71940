/*
 * Tells in which order a run's ranks ended, and how. A launcher kills the survivors within a millisecond, and
 * reaps them at once, so a thread of its own holds a pidfd for each rank from the moment that its segment
 * appears.
 */
#ifndef RW_HOST_DEATHS_H
#define RW_HOST_DEATHS_H

#include "host/export.h"

#include <stdbool.h>
#include <stdint.h>

struct rw_deaths;

/* Either is -1 where it came too late to tell. */
struct rw_death {
    /* CLOCK_MONOTONIC. No two are the same. */
    double microseconds;
    /* As waitpid gives it. */
    double status;
};

/* NULL on failure. `folder` is where the run's segments appear, or NULL where they are handed over. */
RW_HOST_EXPORT struct rw_deaths *rw_deaths_open(const char *folder);
RW_HOST_EXPORT void rw_deaths_close(struct rw_deaths *deaths);

/* For a process whose segment was there before, or where the user has no inotify instance left. */
RW_HOST_EXPORT void rw_deaths_add(struct rw_deaths *deaths, int32_t pid);

/* For a process that has been added, and holds the other end of this connection in place of a file. */
RW_HOST_EXPORT void rw_deaths_add_connection(struct rw_deaths *deaths, int32_t pid, int connection);

/* For one whose end is of no more interest. */
RW_HOST_EXPORT void rw_deaths_remove(struct rw_deaths *deaths, int32_t pid);

/* Returns false for a process that lives, or was never seen alive. Otherwise it is forgotten. */
RW_HOST_EXPORT bool rw_deaths_take(struct rw_deaths *deaths, int32_t pid, struct rw_death *death);

#endif
