#include "front/watcher.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "front/descriptors.h"
#include "front/node_process.h"

/* The longest that a busy watcher can hold up a signal. */
#define ANSWER_TIMEOUT_MS 2000
#define STEP_MS 100
/* More than the longest argument or variable that Linux takes. */
#define INBOX_BYTES (256 * 1024)

static struct {
    pid_t pid;
    int socket;
    int crash_output;
    int exit_status;
    int unanswered_signals;
    bool is_done;
} watcher = {.socket = -1, .exit_status = -1};

static struct {
    char bytes[INBOX_BYTES];
    size_t length;
    /* Of the message that was handed out last. */
    size_t taken;
} inbox;

bool rw_watcher_start(char **arguments, struct rw_output_copy captured_output)
{
    int sockets[2];
    int crash_pipe[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 ||
        pipe2(crash_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    struct rw_node_descriptors descriptors = {
        .socket = sockets[1], .captured_output = captured_output, .crash_output = crash_pipe[1]};
    pid_t pid = rw_node_process_start(arguments, descriptors);
    if (pid < 0)
        return false;
    close(sockets[1]);
    close(crash_pipe[1]);
    watcher.pid = pid;
    watcher.socket = sockets[0];
    watcher.crash_output = crash_pipe[0];
    return true;
}

int rw_watcher_socket(void)
{
    return watcher.socket;
}

void rw_watcher_send(const char *name, int value)
{
    char line[64];
    int length = snprintf(line, sizeof line, "%s %d\n", name, value);
    send(watcher.socket, line, (size_t)length, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void rw_watcher_kill(int signal_number)
{
    if (watcher.pid != 0)
        kill(watcher.pid, signal_number);
}

/* Counts steps and reads no clock, so that time in which the whole job is suspended does not count. */
static bool await_input(int timeout_ms)
{
    for (int waited_ms = 0; waited_ms < timeout_ms; waited_ms += STEP_MS) {
        if (rw_descriptor_await_input(watcher.socket, STEP_MS))
            return true;
        /* Somebody may have stopped it. */
        rw_watcher_kill(SIGCONT);
    }
    return rw_descriptor_await_input(watcher.socket, 0);
}

static void disconnect(void)
{
    close(watcher.socket);
    watcher.socket = -1;
}

static bool fill_inbox(int timeout_ms)
{
    inbox.length -= inbox.taken;
    memmove(inbox.bytes, inbox.bytes + inbox.taken, inbox.length);
    inbox.taken = 0;
    while (!memchr(inbox.bytes, '\0', inbox.length)) {
        if (watcher.socket < 0 || !await_input(timeout_ms))
            return false;
        ssize_t count =
            recv(watcher.socket, inbox.bytes + inbox.length, sizeof inbox.bytes - inbox.length, 0);
        if (count > 0)
            inbox.length += (size_t)count;
        else
            disconnect();
    }
    return true;
}

bool rw_watcher_receive(struct rw_message *message, int timeout_ms)
{
    if (!fill_inbox(timeout_ms))
        return false;
    inbox.taken = strlen(inbox.bytes) + 1;
    char *rest = inbox.bytes;
    message->name = strsep(&rest, " ");
    message->value = rest ? rest : "";
    if (strcmp(message->name, "status") == 0)
        watcher.exit_status = (int)strtol(message->value, NULL, 10);
    else if (strcmp(message->name, "signal") == 0)
        watcher.unanswered_signals--;
    else if (strcmp(message->name, "done") == 0)
        watcher.is_done = true;
    return true;
}

void rw_watcher_listen(int timeout_ms)
{
    struct rw_message message;
    while (rw_watcher_receive(&message, timeout_ms))
        continue;
}

void rw_watcher_announce_signal(int number)
{
    watcher.unanswered_signals++;
    rw_watcher_send("signal", number);
}

bool rw_watcher_allows_signal(void)
{
    struct rw_message message;
    while (rw_watcher_receive(&message, ANSWER_TIMEOUT_MS)) {
        if (watcher.unanswered_signals == 0)
            return strcmp(message.value, "drop") != 0;
    }
    return true;
}

/* Before the cause of a crash, Node may print its heap's statistics, the place of an exception, or lines of
 * "#". */
static const char *read_last_words(void)
{
    static char text[4000];
    ssize_t length = read(watcher.crash_output, text, sizeof text - 1);
    text[length > 0 ? length : 0] = '\0';
    char *line = strstr(text, "FATAL ERROR");
    if (!line)
        line = strstr(text, "\nError");
    if (!line)
        line = text;
    line += strspn(line, "# \n");
    line[strcspn(line, "\n")] = '\0';
    const char own_prefix[] = "rankwatch: ";
    return strncmp(line, own_prefix, strlen(own_prefix)) == 0 ? line + strlen(own_prefix) : line;
}

const char *rw_watcher_end(void)
{
    static char problem[400];
    if (watcher.pid == 0)
        return NULL;
    bool was_silent = watcher.socket >= 0;
    int status = 0;
    disconnect();
    rw_watcher_kill(SIGKILL);
    waitpid(watcher.pid, &status, 0);
    watcher.pid = 0;
    if (watcher.is_done)
        return NULL;
    if (was_silent)
        return "rankwatch's Node process did not answer";

    const char *last_words = read_last_words();
    if (last_words[0] == '\0')
        last_words = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no reason";
    snprintf(problem, sizeof problem, "rankwatch's Node process failed (%.300s)", last_words);
    return problem;
}

int rw_watcher_exit_status(void)
{
    return watcher.exit_status;
}
