#include "front/job.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "front/capture.h"
#include "front/forward.h"
#include "front/monitor.h"
#include "front/say.h"
#include "front/signal_state.h"
#include "front/watcher.h"

#define CANNOT_RUN_STATUS 126
#define NOT_FOUND_STATUS 127
#define SIGNAL_STATUS_BASE 128

int rw_job_status_for_exec_error(int error)
{
    return error == ENOENT ? NOT_FOUND_STATUS : CANNOT_RUN_STATUS;
}

static _Noreturn void exec_job(const struct rw_order *order)
{
    for (size_t index = 0; index < order->variables.count; index++) {
        char *variable = order->variables.items[index];
        if (strchr(variable, '='))
            putenv(variable);
        else
            unsetenv(variable);
    }
    rw_capture_redirect();
    rw_signal_state_restore();
    execvp(order->command.items[0], order->command.items);
    int error = errno;
    rw_watcher_send("cannot-run", error);
    _exit(rw_job_status_for_exec_error(error));
}

pid_t rw_job_start(const struct rw_order *order)
{
    pid_t job = fork();
    if (job == 0)
        exec_job(order);
    return job;
}

/* A shell learns of Ctrl-Z from its child's stopping. Returns once the front has been continued. */
static void stop_likewise(pid_t job, int signal_number)
{
    /* Stopping would discard it. */
    if (rw_signal_is_pending(SIGCONT))
        return;
    /* A job that its user has suspended is not stuck. One process that gets SIGSTOP may be why the rest are.
     */
    bool is_suspended = signal_number != SIGSTOP;
    if (is_suspended)
        rw_watcher_kill(SIGSTOP);
    rw_monitor_follow(job);
    rw_signal_take_default_action(signal_number);
    rw_monitor_follow(0);
    if (is_suspended)
        rw_watcher_kill(SIGCONT);
}

static void check_watcher(void)
{
    rw_watcher_listen(0);
    const char *problem = rw_watcher_socket() < 0 ? rw_watcher_end() : NULL;
    if (problem)
        rw_say("the job goes on unwatched: %s", problem);
}

static void await_event(int signals)
{
    struct pollfd sources[] = {{.fd = signals, .events = POLLIN},
                               {.fd = rw_watcher_socket(), .events = POLLIN}};
    poll(sources, 2, -1);
}

int rw_job_follow(pid_t job, int signals)
{
    for (;;) {
        rw_forward_signals(signals, job);
        check_watcher();
        /* An ended job is not reaped yet, so that its pid cannot come to name another process. */
        siginfo_t change = {0};
        waitid(P_PID, (id_t)job, &change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
        if (change.si_pid == 0)
            await_event(signals);
        else if (change.si_code != CLD_STOPPED)
            break;
        else if (waitid(P_PID, (id_t)job, &change, WSTOPPED | WNOHANG) == 0 && change.si_pid != 0)
            stop_likewise(job, change.si_status);
    }
    /* The watcher must hear of a signal that reached the front and ended the job at the same moment. */
    rw_forward_signals(signals, job);
    int status = 0;
    waitpid(job, &status, 0);
    return status;
}

void rw_job_end_likewise(int status)
{
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    /* A shell ends its script after Ctrl-C only if its child has died of it. Callers rely on a status
     * otherwise. */
    if (WTERMSIG(status) == SIGINT && rw_forward_was_interrupted())
        rw_signal_take_default_action(SIGINT);
    exit(SIGNAL_STATUS_BASE + WTERMSIG(status));
}
