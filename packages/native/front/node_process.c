#include "front/node_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "front/descriptors.h"
#include "front/installation.h"

/* Read by apps/cli/src/front/connection.ts. */
#define DESCRIPTORS_VARIABLE "RANKWATCH_FRONT"
/* Node's threads count against the user's limit on processes. With less room than this, the job gets it all.
 */
#define SPARE_PROCESSES 64
#define MIB ((rlim_t)1 << 20)
/* With less, Node crashes sooner or later, or waits for ever for threads that it could not start. */
#define LEAST_ADDRESS_SPACE (1024 * MIB)
#define LEAST_DATA (128 * MIB)
/* Each of Node's threads reserves as much as the limit on the stack allows. */
#define STACK_SIZE (8 * MIB)

static bool can_raise_limit_to(int resource, rlim_t wanted)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_max >= wanted;
}

static pid_t fork_if_there_is_room(void)
{
    if (!can_raise_limit_to(RLIMIT_AS, LEAST_ADDRESS_SPACE) || !can_raise_limit_to(RLIMIT_DATA, LEAST_DATA)) {
        errno = ENOMEM;
        return -1;
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_NPROC, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return fork();
    /* Only a fork can tell how much of the limit the user's other processes have left. */
    struct rlimit lowered = limit;
    lowered.rlim_cur = limit.rlim_cur > SPARE_PROCESSES ? limit.rlim_cur - SPARE_PROCESSES : 0;
    setrlimit(RLIMIT_NPROC, &lowered);
    pid_t pid = fork();
    setrlimit(RLIMIT_NPROC, &limit);
    return pid;
}

/* Or as near to it as the hard limit allows. */
static void set_soft_limit(int resource, rlim_t wanted)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    setrlimit(resource, &limit);
}

/* Soft limits are meant for the job, and a core file of Node's could overwrite the job's. */
static void set_own_limits(void)
{
    set_soft_limit(RLIMIT_AS, RLIM_INFINITY);
    set_soft_limit(RLIMIT_DATA, RLIM_INFINITY);
    set_soft_limit(RLIMIT_CPU, RLIM_INFINITY);
    set_soft_limit(RLIMIT_STACK, STACK_SIZE);
    set_soft_limit(RLIMIT_CORE, 0);
}

/* They too are meant for the job. Only the choice of certificates is kept, which a hub on https may need. */
static void drop_node_settings(void)
{
    const char *options = getenv("NODE_OPTIONS");
    if (options && strstr(options, "--use-system-ca"))
        setenv("NODE_OPTIONS", "--use-system-ca", 1);
    else if (options && strstr(options, "--use-openssl-ca"))
        setenv("NODE_OPTIONS", "--use-openssl-ca", 1);
    else
        unsetenv("NODE_OPTIONS");
    unsetenv("NODE_CHANNEL_FD");
    unsetenv("NODE_V8_COVERAGE");
}

static void hand_over(struct rw_node_descriptors descriptors)
{
    char streams[1000];
    rw_descriptors_list_streams(streams, sizeof streams);
    int real_stderr = fcntl(STDERR_FILENO, F_DUPFD, STDERR_FILENO + 1);
    dup2(descriptors.crash_output, STDERR_FILENO);
    fcntl(descriptors.socket, F_SETFD, 0);
    fcntl(descriptors.captured_output.bytes, F_SETFD, 0);
    fcntl(descriptors.captured_output.dropped, F_SETFD, 0);

    char text[sizeof streams + 50];
    snprintf(text, sizeof text, "%d %d %d %d%s", descriptors.socket, descriptors.captured_output.bytes,
             descriptors.captured_output.dropped, real_stderr, streams);
    setenv(DESCRIPTORS_VARIABLE, text, 1);
}

pid_t rw_node_process_start(char **arguments, struct rw_node_descriptors descriptors)
{
    pid_t front = getpid();
    pid_t pid = fork_if_there_is_room();
    if (pid != 0)
        return pid;
    /* What is sent to the job's group or terminal is not for Node. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != front)
        _exit(EXIT_FAILURE);
    set_own_limits();
    drop_node_settings();
    hand_over(descriptors);
    rw_installation_exec_node(arguments);
}
