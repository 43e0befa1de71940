#include "front/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "front/descriptors.h"
#include "front/helper.h"
#include "front/signal_state.h"

/* Several times what a run keeps, so that what is dropped is never part of that. */
#define COPY_BYTES (512 * 1024)
#define CHUNK_BYTES 65536
#define LOOK_EVERY_MS 100
/* The most that a watcher which has stopped or gone can hold the job up. */
#define WATCHER_TIMEOUT_MS 10000

struct relay {
    struct rw_helper helper;
    int job_end;
};

/* By descriptor. */
static struct relay relays[STDERR_FILENO + 1];
static bool shares_one_pipe;
static bool waits_for_watcher;
static int copy[2];
static int dropped_count;

bool rw_capture_open_copy(struct rw_output_copy *opened)
{
    dropped_count = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (dropped_count < 0 || pipe2(copy, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    *opened = (struct rw_output_copy){copy[0], dropped_count};
    return true;
}

/* If the watcher does not keep up, or has gone, the oldest bytes make room. */
static void keep_copy(const char *bytes, size_t count)
{
    while (count > 0) {
        char dropped[PIPE_BUF];
        ssize_t written = write(copy[1], bytes, count);
        if (written > 0) {
            bytes += written;
            count -= (size_t)written;
            continue;
        }
        if (waits_for_watcher) {
            struct pollfd room = {.fd = copy[1], .events = POLLOUT};
            waits_for_watcher = poll(&room, 1, WATCHER_TIMEOUT_MS) != 0;
            continue;
        }
        /* With nothing to read, the watcher has just made room. */
        ssize_t freed = read(copy[0], dropped, sizeof dropped);
        if (freed > 0)
            eventfd_write(dropped_count, (eventfd_t)freed);
        else if (errno != EAGAIN)
            return;
    }
}

/* Returns false once the reader has gone. Any other error, such as a full disk, costs only these bytes. */
static bool pass_on(int target, const char *bytes, size_t count)
{
    while (count > 0) {
        ssize_t written = write(target, bytes, count);
        if (written >= 0) {
            bytes += written;
            count -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = target, .events = POLLOUT}, 1, -1);
        } else {
            return errno != EPIPE && errno != ECONNRESET;
        }
    }
    return true;
}

/* Exits when either side has closed. If that was the reader, the job then gets SIGPIPE, as it would alone. */
static int relay_chunk(int source, int target)
{
    char bytes[CHUNK_BYTES];
    ssize_t count = read(source, bytes, sizeof bytes);
    if (count <= 0)
        _exit(0);
    keep_copy(bytes, (size_t)count);
    if (target >= 0 && !pass_on(target, bytes, (size_t)count))
        _exit(0);
    return (int)count;
}

/* What the job left running may go on writing, so this takes only what is there now. */
static void relay_backlog(int source, int target)
{
    int backlog = 0;
    ioctl(source, FIONREAD, &backlog);
    while (backlog > 0)
        backlog -= relay_chunk(source, target);
    if (rw_descriptor_await_input(source, 0))
        relay_chunk(source, target);
}

/* The front asks for a flush by shutting its side of the socket. A relay answers by a byte, or by exiting. */
static _Noreturn void serve(int source, int target, int front)
{
    /* Nothing that is sent to the job's group or terminal may stop the output of those who survive it. */
    setsid();
    const int kept[] = {source, target, front, copy[0], copy[1], dropped_count};
    rw_descriptors_close_others(kept, sizeof kept / sizeof *kept);
    struct pollfd sources[] = {{.fd = source, .events = POLLIN}, {.fd = front, .events = POLLIN}};
    while (poll(sources, 2, -1) < 0 || sources[1].revents == 0) {
        if (sources[0].revents != 0)
            relay_chunk(source, target);
    }
    relay_backlog(source, target);
    send(front, "", 1, MSG_NOSIGNAL);
    for (;;)
        relay_chunk(source, target);
}

static bool start_relay(int descriptor, bool passes_on)
{
    if (!rw_descriptor_is_inherited(descriptor))
        return true;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    struct relay *relay = &relays[descriptor];
    pid_t pid = rw_helper_fork(&relay->helper, "output-relay");
    if (pid == 0)
        serve(ends[0], passes_on ? descriptor : -1, relay->helper.socket);
    close(ends[0]);
    relay->job_end = ends[1];
    return pid > 0;
}

static bool is_same_file(int one, int other)
{
    struct stat first;
    struct stat second;
    return rw_descriptor_is_inherited(one) && rw_descriptor_is_inherited(other) && fstat(one, &first) == 0 &&
           fstat(other, &second) == 0 && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool rw_capture_start(bool passes_on, bool is_whole)
{
    waits_for_watcher = is_whole;
    fcntl(copy[1], F_SETPIPE_SZ, COPY_BYTES);
    /* Two pipes would lose the order of lines that go to one place. */
    shares_one_pipe = !passes_on || is_same_file(STDOUT_FILENO, STDERR_FILENO);
    return start_relay(STDOUT_FILENO, passes_on) &&
           (shares_one_pipe || start_relay(STDERR_FILENO, passes_on));
}

void rw_capture_cancel(void)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        rw_helper_kill(&relays[descriptor].helper);
}

void rw_capture_redirect(void)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        const struct relay *relay = &relays[shares_one_pipe ? STDOUT_FILENO : descriptor];
        if (relay->helper.pid != 0)
            dup2(relay->job_end, descriptor);
    }
}

void rw_capture_close_job_ends(void)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (relays[descriptor].helper.pid != 0)
            close(relays[descriptor].job_end);
    }
}

static void flush(const struct rw_helper *relay)
{
    shutdown(relay->socket, SHUT_WR);
    while (!rw_descriptor_await_input(relay->socket, LOOK_EVERY_MS)) {
        if (rw_signal_is_cancel_pending())
            return;
    }
    /* A container's first process may never reap an orphan. */
    char answer;
    if (recv(relay->socket, &answer, sizeof answer, 0) == 0)
        waitpid(relay->pid, NULL, 0);
}

/* The later relay first: until it has run, it holds the earlier one's pipe open. */
void rw_capture_flush(void)
{
    for (int descriptor = STDERR_FILENO; descriptor >= STDOUT_FILENO; descriptor--) {
        if (relays[descriptor].helper.pid != 0)
            flush(&relays[descriptor].helper);
    }
}
