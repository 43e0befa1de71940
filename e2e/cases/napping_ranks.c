/*
 * Linked into a program, this makes its ranks sleep between polls, so that a job that hangs leaves the
 * processors to other tests. Built with -O2, each function ends in a jump, and so leaves no frame in a stack.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

enum {
    NAP_US = 2000,
    POLLS_BETWEEN_NAPS = 16,
};

static _Thread_local unsigned polls;

/* Open MPI calls it after each round that found nothing, if it is told to yield. */
int sched_yield(void)
{
    return ++polls % POLLS_BETWEEN_NAPS == 0 ? usleep(NAP_US) : 0;
}

/* MPICH never yields, but calls this in each round. A nap returns 0, for nothing found. */
int ucp_worker_progress(void *worker)
{
    static int (*next)(void *);
    if (!next)
        next = (int (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
    return ++polls % POLLS_BETWEEN_NAPS == 0 ? usleep(NAP_US) : next(worker);
}
