#include "front/helper.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static char *command_line;
static size_t command_line_size;

void rw_helper_set_command_line(char **words)
{
    command_line = words[0];
    for (; *words == command_line + command_line_size; words++)
        command_line_size += strlen(*words) + 1;
}

static void take_name(const char *name)
{
    prctl(PR_SET_NAME, name);
    memset(command_line, 0, command_line_size);
    snprintf(command_line, command_line_size, "%s", name);
}

pid_t rw_helper_fork(struct rw_helper *helper, const char *name)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t pid = fork();
    if (pid < 0)
        return -1;
    int own_end = pid == 0 ? 1 : 0;
    close(ends[1 - own_end]);
    *helper = (struct rw_helper){.pid = pid, .socket = ends[own_end]};
    if (pid == 0)
        take_name(name);
    return pid;
}

void rw_helper_kill(struct rw_helper *helper)
{
    if (helper->pid == 0)
        return;
    kill(helper->pid, SIGKILL);
    waitpid(helper->pid, NULL, 0);
    close(helper->socket);
    helper->pid = 0;
}
