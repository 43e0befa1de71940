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
#define NOT_FOUND_STATUS 127

static char script[PATH_MAX + sizeof "/bin/rankwatch.js"];
static char node[PATH_MAX + sizeof "/node/bin/node"];
static bool was_entered_by_node;

/* The front lies in bin/ and in dist/native/. Leaves `root` empty if neither is above it. */
static void find_root(char *root)
{
    if (!realpath("/proc/self/exe", root) && !realpath((const char *)getauxval(AT_EXECFN), root))
        root[0] = '\0';
    for (char *slash = strrchr(root, '/'); slash; slash = strrchr(root, '/')) {
        *slash = '\0';
        snprintf(script, sizeof script, "%s/bin/rankwatch.js", root);
        if (access(script, F_OK) == 0)
            return;
    }
    script[0] = '\0';
}

void rw_installation_find(void)
{
    char root[PATH_MAX];
    find_root(root);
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
    if (script[0] == '\0') {
        rw_say("bin/rankwatch.js is not beside this command; link to the command instead of copying it");
        _exit(NOT_FOUND_STATUS);
    }
    size_t count = 0;
    while (arguments[count])
        count++;
    char **words = calloc(count + 3, sizeof *words);
    if (words) {
        words[0] = node;
        words[1] = script;
        memcpy(words + 2, arguments, count * sizeof *words);
        execvp(node, words);
    }
    rw_say("needs Node 20.19 or newer, but cannot run %s: %s", node, strerror(errno));
    _exit(NOT_FOUND_STATUS);
}
