#include "front/forward.h"

#include <signal.h>
#include <stdint.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "front/monitor.h"
#include "front/signal_state.h"
#include "front/watcher.h"

static bool was_interrupted;

bool rw_forward_was_interrupted(void)
{
    return was_interrupted;
}

static bool is_for_front(const struct signalfd_siginfo *received)
{
    pid_t sender = (pid_t)received->ssi_pid;
    bool is_from_child_change = received->ssi_signo == SIGCHLD && received->ssi_code > 0;
    return is_from_child_change || sender == getpid() || sender == rw_monitor_pid();
}

/* A stop and a continue discard each other, also at the monitor. The later one has the last word. */
static bool is_superseded(int number)
{
    if (number == SIGCONT)
        return rw_signal_is_pending(SIGTSTP) || rw_signal_is_pending(SIGTTIN) ||
               rw_signal_is_pending(SIGTTOU);
    return (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) && rw_signal_is_pending(SIGCONT);
}

/* Alone, the job would lead the front's group, and `timeout` and the like could not leave it by making their
 * own. */
static bool has_taken_over_group(pid_t job)
{
    return getpgrp() == getpid() && getpgid(job) == job;
}

static void forward(const struct signalfd_siginfo *received, pid_t job)
{
    int number = (int)received->ssi_signo;
    was_interrupted |= number == SIGINT && received->ssi_code == SI_KERNEL;
    /* The watcher takes a last look at the ranks before the signal ends them. */
    if (rw_signal_cancels_job(number))
        rw_watcher_announce_signal(number);
    bool was_for_group = rw_monitor_also_got(number, (pid_t)received->ssi_pid);
    if (was_for_group && !has_taken_over_group(job))
        return;
    if ((rw_signal_cancels_job(number) && !rw_watcher_allows_signal()) || is_superseded(number))
        return;
    if (received->ssi_code == SI_QUEUE)
        sigqueue(job, number, (union sigval){.sival_ptr = (void *)(uintptr_t)received->ssi_ptr});
    else
        kill(was_for_group ? -job : job, number);
}

void rw_forward_signals(int signals, pid_t job)
{
    struct signalfd_siginfo received;
    while (read(signals, &received, sizeof received) == sizeof received) {
        if (!is_for_front(&received))
            forward(&received, job);
    }
}
