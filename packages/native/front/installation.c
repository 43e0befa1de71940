#include "front/installation.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "front/say.h"

/* Set by apps/cli/src/front/enter.ts. */
#define NODE_VARIABLE "RANKWATCH_FRONT_NODE"
/*
 * Until the script has a handler, SIGUSR1 opens Node's debugger, even if it was blocked or ignored. Node 20
 * cannot turn that off. With this option the debugger no longer gives its secret URL to whoever asks on the
 * port.
 */
#define KEEP_DEBUGGER_SECRET "--inspect-publish-uid=stderr"
#define NOT_FOUND_STATUS 127

static char script[PATH_MAX + sizeof "/bin/rankwatch.js"];
static char node[PATH_MAX + sizeof "/node/bin/node"];
static bool was_entered_by_node;

static bool remove_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text);
    if (length < strlen(suffix) || strcmp(text + length - strlen(suffix), suffix) != 0)
        return false;
    text[length - strlen(suffix)] = '\0';
    return true;
}

/* Looks no further up: above a stray copy of the front there may be a folder that anybody can write to. */
static bool find_root(char *root)
{
    if (!realpath("/proc/self/exe", root) && !realpath((const char *)getauxval(AT_EXECFN), root))
        return false;
    *strrchr(root, '/') = '\0';
    return remove_suffix(root, "/bin") || remove_suffix(root, "/dist/native");
}

void rw_installation_find(void)
{
    char root[PATH_MAX] = "";
    if (find_root(root))
        snprintf(script, sizeof script, "%s/bin/rankwatch.js", root);
    const char *given = getenv(NODE_VARIABLE);
    was_entered_by_node = given != NULL;
    /* The release archive brings its own Node. */
    snprintf(node, sizeof node, "%s/node/bin/node", root);
    if (given || access(node, F_OK) != 0)
        snprintf(node, sizeof node, "%s", given ? given : "node");
    unsetenv(NODE_VARIABLE);
}

bool rw_installation_was_entered_by_node(void)
{
    return was_entered_by_node;
}

void rw_installation_exec_node(char **arguments)
{
    if (access(script, F_OK) != 0) {
        rw_say("bin/rankwatch.js is not beside this command; link to the command instead of copying it");
        _exit(NOT_FOUND_STATUS);
    }
    size_t count = 0;
    while (arguments[count])
        count++;
    char **words = calloc(count + 4, sizeof *words);
    if (words) {
        words[0] = node;
        words[1] = KEEP_DEBUGGER_SECRET;
        words[2] = script;
        memcpy(words + 3, arguments, count * sizeof *words);
        execvp(node, words);
    }
    rw_say("needs Node 20.19 or newer, but cannot run %s: %s", node, strerror(errno));
    _exit(NOT_FOUND_STATUS);
}
