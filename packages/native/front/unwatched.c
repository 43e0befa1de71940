#include "front/unwatched.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "front/job.h"
#include "front/say.h"
#include "front/signal_state.h"

#define USAGE_STATUS 2

/* Node parses the options. These serve only to find the command without it, and a test holds them to --help.
 */
static const char *const flags[] = {"--capture-output", "--no-stacks", "--with-source",
                                    "--quiet",          "-q",          NULL};
static const char *const options_with_value[] = {
    "--stall-after", "--abort-on", "--hosts",     "--hostfile", "--rsh", "--report",
    "--save",        "--hub",      "--libraries", "--own-code", NULL,
};

static bool is_among(const char *word, size_t length, const char *const *names)
{
    for (; *names; names++) {
        if (strlen(*names) == length && strncmp(word, *names, length) == 0)
            return true;
    }
    return false;
}

/* Returns NULL for a usage error. */
static char **find_command(char **words)
{
    while (*words && (*words)[0] == '-' && (*words)[1] != '\0') {
        const char *option = *words++;
        if (strcmp(option, "--") == 0)
            break;
        if (is_among(option, strlen(option), flags))
            continue;
        size_t name_length = strcspn(option, "=");
        if (!is_among(option, name_length, options_with_value))
            return NULL;
        if (option[name_length] != '=' && *words)
            words++;
    }
    return *words ? words : NULL;
}

void rw_run_unwatched(char **arguments, const char *cause)
{
    /* Only Node can read the command of a launched job. */
    if (strcmp(arguments[0], "watch") != 0) {
        rw_say("the job was not started: %s", cause);
        exit(EXIT_FAILURE);
    }
    char **command = find_command(arguments + 1);
    if (!command) {
        rw_say("usage: rankwatch watch [options] -- <command...>; there is no more help, since %s", cause);
        exit(USAGE_STATUS);
    }
    rw_say("the job runs unwatched: %s", cause);
    rw_signal_state_restore();
    execvp(command[0], command);
    int error = errno;
    rw_say("cannot run %s: %s", command[0], error == ENOENT ? "command not found" : strerror(error));
    exit(rw_job_status_for_exec_error(error));
}
