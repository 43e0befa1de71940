/* Open MPI yields the processor as it waits, if told to. With this it sleeps instead, and so takes none. */
#include <time.h>

#ifndef NAP_NS
#define NAP_NS 500000
#endif

#ifndef SPINS
int sched_yield(void)
{
    return nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}
#endif
