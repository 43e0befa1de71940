#include "front/monitor.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "front/descriptors.h"
#include "front/helper.h"

/* Slurm and systemd signal the processes of a job one after another, so the monitor's turn may be yet to
 * come. */
#define SAME_SIGNAL_WITHIN_NS 50000000
#define LOOK_EVERY_MS 100

struct request {
    /* 0 asks the monitor to follow `process`. Otherwise `process` sent this signal to the front. */
    int signal_number;
    pid_t process;
};

static struct rw_helper monitor;

static bool is_stopped(pid_t pid)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && (strncmp(name_end, ") T", 3) == 0 || strncmp(name_end, ") t", 3) == 0);
}

/* A signal from any other sender reached only the monitor, at some earlier time. */
static bool take_signal(int number, pid_t sender)
{
    const struct timespec timeout = {.tv_nsec = SAME_SIGNAL_WITHIN_NS};
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    siginfo_t received;
    while (sigtimedwait(&only, &received, &timeout) == number) {
        if (received.si_pid == sender)
            return true;
    }
    return false;
}

static _Noreturn void serve(void)
{
    rw_descriptors_close_others(&monitor.socket, 1);
    pid_t front = getppid();
    pid_t followed = 0;
    for (;;) {
        while (followed != 0 && !rw_descriptor_await_input(monitor.socket, LOOK_EVERY_MS)) {
            if (!is_stopped(followed))
                kill(front, SIGCONT);
        }
        struct request request;
        if (recv(monitor.socket, &request, sizeof request, 0) != sizeof request)
            _exit(0);
        followed = request.signal_number == 0 ? request.process : 0;
        if (request.signal_number != 0) {
            bool answer = take_signal(request.signal_number, request.process);
            send(monitor.socket, &answer, sizeof answer, MSG_NOSIGNAL);
        }
    }
}

bool rw_monitor_start(void)
{
    pid_t pid = rw_helper_fork(&monitor, "signal-monitor");
    if (pid == 0)
        serve();
    return pid > 0;
}

void rw_monitor_end(void)
{
    rw_helper_kill(&monitor);
}

pid_t rw_monitor_pid(void)
{
    return monitor.pid;
}

static void ask(int signal_number, pid_t process)
{
    struct request request = {.signal_number = signal_number, .process = process};
    send(monitor.socket, &request, sizeof request, MSG_NOSIGNAL);
}

/* Only if it is stopped: a needless SIGCONT would hide the next one that is sent to the group. */
static void continue_if_stopped(void)
{
    siginfo_t change = {0};
    if (waitid(P_PID, (id_t)monitor.pid, &change, WSTOPPED | WNOHANG) == 0 && change.si_pid != 0)
        kill(monitor.pid, SIGCONT);
}

bool rw_monitor_also_got(int signal_number, pid_t sender)
{
    ask(signal_number, sender);
    while (!rw_descriptor_await_input(monitor.socket, LOOK_EVERY_MS))
        continue_if_stopped();
    bool answer = false;
    return recv(monitor.socket, &answer, sizeof answer, 0) == sizeof answer && answer;
}

void rw_monitor_follow(pid_t stopped_job)
{
    ask(0, stopped_job);
}
