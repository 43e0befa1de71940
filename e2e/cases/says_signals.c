/* No MPI. Prints its pid, and then each signal that it gets with its sender's pid. SIGRTMAX ends it. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("pid %d\n", getpid());
    for (;;) {
        siginfo_t received;
        int number = sigwaitinfo(&all, &received);
        if (number == SIGRTMAX)
            return 0;
        if (number > 0)
            printf("signal %d from %d\n", number, received.si_pid);
    }
}
