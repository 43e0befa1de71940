/*
 * Any request to an inspector, and any output of the tools that it runs. Each is answered, only the listed
 * files are read, and no descriptor stays open. This process is the rank, and the only one in its namespace.
 */
#include "host/helper/inspector.h"
#include "host/channel.h"
#include "host/thread.h"
#include "tests/fuzz/descriptors.h"

#include <limits.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>

/* As in host/helper/inspector.c. */
enum {
    ADD_PEER = 0,
    ADD_NEXT = 1,
    FORGET = 2,
    READ_FILE = 3,
    READ_LINK = 4,
    CODES = 15,
    MAX_TEXT_BYTES = 16 * 1024,
    MAX_ANSWER_BYTES = 4 << 20,
};

/* Two texts follow this, with a 0xff between them: the request's body, and what a tool would print. */
struct question {
    uint8_t code;
    uint8_t other_rank;
    /* Which good request the body is added to, since a path of this process's would never be guessed. */
    uint8_t start;
};

static const char *const READABLE =
    "^(maps|cmdline|fdinfo/[0-9]+|task/[0-9]+/(syscall|wchan)|cwd|fd/[0-9]+|ns/net)$";

static int32_t channel[2];
static char program[PATH_MAX];
static char tool_output[MAX_TEXT_BYTES];
static char answer_body[MAX_ANSWER_BYTES];

/* These two stand in for the tools, which would take most of the time and be no part of the test. */
int access(const char *name, int type)
{
    (void)name;
    (void)type;
    return 0;
}

int execve(const char *path, char *const argv[], char *const envp[])
{
    for (char *const *word = argv; *word; word++)
        REQUIRE(strlen(*word) > 0);
    REQUIRE(path[0] == '/' && !envp[0]);
    _exit(write(STDOUT_FILENO, tool_output, strlen(tool_output)) < 0);
}

static void *inspect(void *unused)
{
    rw_inspect(channel[1]);
    return unused;
}

/* A child that a sanitizer ends has said so among its errors. */
static void drain(int pipe, bool has_errors)
{
    static char text[1 << 16];
    for (ssize_t count = 1; count > 0;) {
        REQUIRE(poll(&(struct pollfd){pipe, POLLIN, 0}, 1, PATIENCE_MS) == 1);
        count = read(pipe, text, sizeof text - 1);
        text[count > 0 ? count : 0] = '\0';
        if (has_errors && (strstr(text, "==") || strstr(text, "runtime error") || strstr(text, ": not "))) {
            fputs(text, stderr);
            abort();
        }
    }
}

static struct rw_message ask(struct rw_message request, const char *body)
{
    struct rw_message answer;
    REQUIRE(rw_channel_send(channel[0], &request, body));
    REQUIRE(rw_channel_receive(channel[0], &answer, answer_body, MAX_ANSWER_BYTES, PATIENCE_MS) ==
            RW_RECEIVED);
    for (int index = 0; index < 2 && answer.fds[1] >= 0; index++)
        drain(answer.fds[index], index == 1);
    rw_message_close_fds(&answer);
    return answer;
}

/* It gets number 0, and the inspector learns its files. */
static void add_this_process(void)
{
    REQUIRE(ask((struct rw_message){ADD_PEER, .fds = {channel[0], -1}}, NULL).code == 0);
    REQUIRE(ask((struct rw_message){READ_FILE, .body_bytes = 4, RW_NO_FDS}, "maps").code == 0);
}

static void start(regex_t *readable)
{
    pthread_t thread;
    signal(SIGCHLD, SIG_IGN);
    make_descriptor(SEGMENT);
    REQUIRE(getpid() == 1 && readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    REQUIRE(regcomp(readable, READABLE, REG_EXTENDED | REG_NOSUB) == 0);
    REQUIRE(rw_channel_pair(channel) && rw_start_thread(&thread, inspect, NULL));
    add_this_process();
    /* The inspector keeps /proc open from the first search on. */
    REQUIRE(ask((struct rw_message){ADD_NEXT, RW_NO_FDS}, NULL).code < 0);
}

/* The only whole path that a tool prints is that of this file. */
static void set_tool_output(const struct question *question, const uint8_t *bytes, size_t length)
{
    static const char *const FORMS[] = {"", "%s/" __FILE__ ":1", " \"filename\": \"%s/" __FILE__ "\""};
    char folder[PATH_MAX];
    REQUIRE(getcwd(folder, sizeof folder));
    size_t at = (size_t)snprintf(tool_output, sizeof tool_output, FORMS[question->start / 16 % 3], folder);
    for (size_t index = 0; index < length && at < sizeof tool_output - 1; index++)
        tool_output[at++] = (char)(bytes[index] == '/' ? '_' : bytes[index]);
    tool_output[at] = '\0';
}

static size_t write_body(char *body, const struct question *question, const uint8_t *bytes, size_t length)
{
    static const char *const STARTS[] = {
        "", "cmdline", "fdinfo/", "task/1/", "fd/", "%s\n", "%s\n0\n1", "1\n.c", "1\n.c\n%s\n0\n1",
    };
    const char *form = STARTS[question->start % 16 % (sizeof STARTS / sizeof *STARTS)];
    size_t at = (size_t)snprintf(body, MAX_TEXT_BYTES, form, program);
    length = length < MAX_TEXT_BYTES - at ? length : MAX_TEXT_BYTES - at;
    memcpy(body + at, bytes, length);
    body[at + length] = '\0';
    return at + length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static regex_t readable;
    static char body[MAX_TEXT_BYTES + 1];
    const struct question *question = (const struct question *)data;
    static int open_at_rest;
    if (!open_at_rest) {
        start(&readable);
        open_at_rest = count_descriptors();
    }
    if (size < sizeof *question)
        return 0;
    const uint8_t *texts = data + sizeof *question;
    const uint8_t *end = data + size;
    const uint8_t *middle = memchr(texts, 0xff, (size_t)(end - texts));
    set_tool_output(question, middle ? middle + 1 : end, middle ? (size_t)(end - middle - 1) : 0);

    struct rw_message request = {question->code % CODES, RW_NO_FDS};
    request.rank = question->other_rank < 224 ? 0 : (question->other_rank - 240) * 256 - 1;
    request.body_bytes =
        (int32_t)write_body(body, question, texts, (size_t)((middle ? middle : end) - texts));
    bool is_granted = ask(request, body).code >= 0;
    REQUIRE(!is_granted || request.rank == 0);
    if (is_granted && (request.code == READ_FILE || request.code == READ_LINK))
        REQUIRE(regexec(&readable, body, 0, NULL, 0) == 0);
    if (is_granted && request.code == FORGET)
        add_this_process();
    await_descriptors(open_at_rest);
    return 0;
}
