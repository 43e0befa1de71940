#ifndef RW_HOST_THREAD_H
#define RW_HOST_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* With every signal blocked, since those are for the agent's own threads. */
static inline bool rw_start_thread(pthread_t *thread, void *(*work)(void *), void *context)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(thread, NULL, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

#endif
