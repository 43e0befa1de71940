#include "host/helper/inspector.h"

#include "host/channel.h"
#include "host/deaths.h"
#include "host/helper/mapped_files.h"
#include "host/helper/process.h"
#include "host/helper/source.h"
#include "host/helper/tools.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* src/helper.ts repeats these. The first two give a rank its number here, which the others take. */
enum request {
    /* The peer of the socket that comes with it. */
    ADD_PEER,
    /* The next of the user's ranks that is not known here, with its pid and its segment. */
    ADD_NEXT,
    FORGET,
    /* These two take a name under the rank's folder in /proc. */
    READ_FILE,
    READ_LINK,
    /* Where its descriptors of sockets lead. */
    LIST_SOCKETS,
    /* Takes an address and a length, of 64 bits each. */
    READ_MEMORY,
    EXIT_STATUS,
    /* These are answered with pipes from a tool's output and errors. tools.h has the bodies. */
    TAKE_STACK,
    FIND_LINES,
    TAKE_PYTHON_STACK,
    /* Takes the id of a thread of one of the rank's descendants, and gives its system call. */
    READ_CHILD_CALL,
    /* As FIND_LINES. */
    FIND_SYMBOLS,
    /* Answered with pipes too. source.h has its body. */
    READ_SOURCE,
};

enum {
    MAX_RANKS = 2048,
    MAX_REQUEST_BYTES = 16 * 1024,
    MAX_ANSWER_BYTES = 4 << 20,
    MAX_MEMORY_BYTES = 1 << 20,
    MAX_DESCRIPTORS = 65536,
    SOCKET_LINK_BYTES = 32,
};

/* With # for a number. */
static const char *const NAMES[] = {
    [READ_FILE] = " maps cmdline fdinfo/# task/#/syscall task/#/wchan ",
    [READ_LINK] = " cwd fd/# ns/net ",
};

static struct rank {
    /* Its pid is 0 in a free entry. */
    struct rw_process process;
    struct rw_mapped_files files;
} ranks[MAX_RANKS];

static struct rw_owner owner;
static struct rw_deaths *deaths;
static char request_body[MAX_REQUEST_BYTES + 1];
static char body[MAX_ANSWER_BYTES + 1];

static bool is_known(pid_t pid)
{
    for (int index = 0; index < MAX_RANKS; index++) {
        if (ranks[index].process.pid == pid && rw_process_state(&ranks[index].process))
            return true;
    }
    return false;
}

/* Takes the process's folder. The answer gets its number and its segment. */
static bool add(const struct rw_process *process, struct rw_message *answer)
{
    int index = 0;
    while (index < MAX_RANKS && ranks[index].process.pid != 0)
        index++;
    if (index < MAX_RANKS && owner.uid == geteuid() && owner.gid == getegid())
        answer->fds[0] = rw_process_open_segment(process);
    if (answer->fds[0] < 0) {
        close(process->folder);
        return false;
    }
    ranks[index].process = *process;
    answer->rank = index;
    if (deaths)
        rw_deaths_add(deaths, process->pid);
    return true;
}

/* Once it has found no more, the next call starts again. */
static int add_next(struct rw_message *answer)
{
    static DIR *all;
    all = all ? all : opendir("/proc");
    for (struct rw_process process; all && rw_process_pin_next(&process, all, &owner);) {
        if (is_known(process.pid))
            close(process.folder);
        else if (add(&process, answer))
            return process.pid;
    }
    if (all)
        rewinddir(all);
    return -1;
}

static void forget(struct rank *rank)
{
    pid_t pid = rank->process.pid;
    close(rank->process.folder);
    rw_mapped_files_clear(&rank->files);
    rank->process.pid = 0;
    if (deaths && !is_known(pid))
        rw_deaths_remove(deaths, pid);
}

static bool is_listed(const char *name, const char *names)
{
    char shape[64] = " ";
    size_t length = 1;
    for (; *name && *name != ' ' && *name != '#' && length < sizeof shape - 2; name++) {
        if (!isdigit((unsigned char)*name))
            shape[length++] = *name;
        else if (shape[length - 1] != '#')
            shape[length++] = '#';
    }
    shape[length] = ' ';
    return *name == '\0' && strstr(names, shape);
}

/* Each of these returns how much of `body` it has filled, or -1. */
static ssize_t read_file(struct rank *rank, const char *name)
{
    FILE *file = rw_process_open(&rank->process, name);
    if (!file)
        return -1;
    size_t length = fread(body, 1, MAX_ANSWER_BYTES, file);
    bool is_whole = feof(file);
    fclose(file);
    body[length] = '\0';
    if (strcmp(name, "maps") == 0)
        rw_mapped_files_note(&rank->files, body);
    return is_whole ? (ssize_t)length : -1;
}

static ssize_t list_sockets(const struct rank *rank)
{
    DIR *folder = rw_process_list(&rank->process, "fd");
    ssize_t length = 0;
    int count = 0;
    if (!folder)
        return -1;
    for (const struct dirent *entry; (entry = readdir(folder)) && ++count < MAX_DESCRIPTORS;) {
        ssize_t added = readlinkat(dirfd(folder), entry->d_name, body + length, SOCKET_LINK_BYTES);
        if (added > 8 && strncmp(body + length, "socket:[", 8) == 0) {
            length += added;
            body[length++] = ' ';
        }
    }
    closedir(folder);
    return count < MAX_DESCRIPTORS ? length : -1;
}

static ssize_t read_memory(const struct rank *rank)
{
    uint64_t span[2];
    memcpy(span, request_body, sizeof span);
    int fd = span[1] <= MAX_MEMORY_BYTES ? openat(rank->process.folder, "mem", O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return -1;
    ssize_t length = pread(fd, body, span[1], (off_t)span[0]);
    close(fd);
    return length;
}

static ssize_t read_child_call(const struct rank *rank)
{
    struct rw_process child;
    if (!rw_process_pin_descendant(&child, (pid_t)strtol(request_body, NULL, 10), &rank->process))
        return -1;
    FILE *file = rw_process_open(&child, "syscall");
    size_t length = file ? fread(body, 1, MAX_ANSWER_BYTES, file) : 0;
    if (file)
        fclose(file);
    close(child.folder);
    return length > 0 ? (ssize_t)length : -1;
}

static ssize_t read_from(struct rank *rank, enum request request)
{
    if (request == READ_MEMORY)
        return read_memory(rank);
    if (request == READ_CHILD_CALL)
        return read_child_call(rank);
    if (request == LIST_SOCKETS)
        return list_sockets(rank);
    if (!is_listed(request_body, NAMES[request]))
        return -1;
    if (request == READ_LINK)
        return readlinkat(rank->process.folder, request_body, body, PATH_MAX);
    return read_file(rank, request_body);
}

static int carry_out(const struct rw_message *request, struct rw_message *answer)
{
    struct rw_process process;
    struct rw_death death;
    if (request->code == ADD_PEER)
        return rw_process_pin_peer(&process, request->fds[0], &owner) && add(&process, answer) ? 0 : -1;
    if (request->code == ADD_NEXT)
        return add_next(answer);
    if (request->rank < 0 || request->rank >= MAX_RANKS || ranks[request->rank].process.pid == 0)
        return -1;

    struct rank *rank = &ranks[request->rank];
    switch (request->code) {
    case FORGET:
        forget(rank);
        return 0;
    case READ_FILE:
    case READ_LINK:
    case LIST_SOCKETS:
    case READ_CHILD_CALL:
    case READ_MEMORY: {
        ssize_t length = read_from(rank, request->code);
        answer->body_bytes = length < 0 ? 0 : (int32_t)length;
        return length < 0 ? -1 : 0;
    }
    case EXIT_STATUS:
        return deaths && rw_deaths_take(deaths, rank->process.pid, &death) ? (int)death.status : -1;
    case TAKE_STACK:
        return rw_take_stack(&rank->process, answer->fds) ? 0 : -1;
    case TAKE_PYTHON_STACK:
        return rw_take_python_stack(&rank->process, answer->fds) ? 0 : -1;
    case FIND_LINES:
        return rw_look_up(RW_LINES, &rank->process, &rank->files, request_body, answer->fds) ? 0 : -1;
    case READ_SOURCE:
        return rw_read_source(&rank->process, &rank->files, request_body, answer->fds) ? 0 : -1;
    case FIND_SYMBOLS:
        return rw_look_up(RW_SYMBOLS, &rank->process, &rank->files, request_body, answer->fds) ? 0 : -1;
    default:
        return -1;
    }
}

void rw_inspect(int channel)
{
    prctl(PR_SET_NAME, "rankwatch-insp");
    /* Before Linux 6.15, only a process of the same user can learn what signal killed a rank. */
    deaths = rw_deaths_open(NULL);
    for (struct rw_message request;
         rw_channel_receive(channel, &request, request_body, MAX_REQUEST_BYTES, -1) == RW_RECEIVED;) {
        struct rw_message answer = {RW_NO_FDS};
        request_body[request.body_bytes] = '\0';
        answer.code = carry_out(&request, &answer);
        rw_channel_send(channel, &answer, body);
        rw_message_close_fds(&request);
        rw_message_close_fds(&answer);
    }
}
