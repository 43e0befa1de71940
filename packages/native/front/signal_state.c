#include "front/signal_state.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t inherited_mask;
static sighandler_t inherited_child_action;

void rw_signal_state_save(void)
{
    sigprocmask(SIG_SETMASK, NULL, &inherited_mask);
    /* While SIGCHLD is ignored, the kernel throws away the statuses of children. */
    inherited_child_action = signal(SIGCHLD, SIG_DFL);
}

void rw_signal_state_restore(void)
{
    signal(SIGCHLD, inherited_child_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

int rw_signal_state_block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    return signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool rw_signal_is_pending(int number)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, number) == 1;
}

bool rw_signal_cancels_job(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

bool rw_signal_is_cancel_pending(void)
{
    for (int number = 1; number < NSIG; number++) {
        if (rw_signal_cancels_job(number) && rw_signal_is_pending(number))
            return true;
    }
    return false;
}

void rw_signal_take_default_action(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    kill(getpid(), number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}
