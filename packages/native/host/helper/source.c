#include "host/helper/source.h"

#include "host/helper/tools.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* packages/core/src/model/source.ts has the same. */
    CONTEXT_LINES = 5,
    MAX_LINE_BYTES = 1024,
};

struct wanted {
    unsigned long line;
    const char *path_end;
};

/* Each cuts the path out of one line of its tool's output, or returns NULL if that names none. */
typedef char *path_reader(char *text, const struct wanted *wanted);

/* "/home/ada/app.c:12 (discriminator 1)". */
static char *path_from_addr2line(char *text, const struct wanted *wanted)
{
    char *colon = strrchr(text, ':');
    if (!colon || strtoul(colon + 1, NULL, 10) != wanted->line)
        return NULL;
    *colon = '\0';
    return text;
}

/* "filename": "/home/ada/app.py". A path that needs escapes is passed over. */
static char *path_from_py_spy(char *text, const struct wanted *wanted)
{
    static const char FIELD[] = "\"filename\": \"";
    (void)wanted;
    text += strspn(text, " ");
    if (strncmp(text, FIELD, strlen(FIELD)) != 0 || strchr(text, '\\'))
        return NULL;
    text += strlen(FIELD);
    text[strcspn(text, "\"")] = '\0';
    return text;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* The process ends soon after, so nothing is freed. */
static const char *find_path(int tool_output, path_reader *read_path, const struct wanted *wanted)
{
    static char *text;
    size_t room = 0;
    const char *found = NULL;
    FILE *output = fdopen(tool_output, "r");
    while (output && !found && getline(&text, &room, output) > 0) {
        const char *path = read_path(text, wanted);
        found = path && path[0] == '/' && ends_with(path, wanted->path_end) ? path : NULL;
    }
    if (output)
        fclose(output);
    return found;
}

/* As the rank sees it, or else as this host does: a container often lacks the sources of its program. */
static const char *locate_file(const struct rw_process *rank, const char *path, struct stat *found)
{
    const char *in_root = rw_in_root_of(rank, path);
    if (rw_process_state(rank) && stat(in_root, found) == 0)
        return in_root;
    return stat(path, found) == 0 ? path : NULL;
}

__attribute__((noreturn)) static void fail(const char *cause)
{
    dprintf(STDERR_FILENO, "%s\n", cause);
    _exit(1);
}

static void copy_lines(FILE *file, unsigned long line)
{
    unsigned long number = 1;
    size_t column = 0;
    for (int byte; number <= line + CONTEXT_LINES && (byte = getc(file)) != EOF;) {
        if (number + CONTEXT_LINES >= line && (column < MAX_LINE_BYTES || byte == '\n'))
            putchar(byte);
        column = byte == '\n' ? 0 : column + 1;
        number += byte == '\n';
    }
}

__attribute__((noreturn)) static void print_source(const struct rw_process *rank, const char *path,
                                                   const char *program, unsigned long line)
{
    struct stat source;
    struct stat built;
    bool is_built = program && locate_file(rank, program, &built);
    const char *located = locate_file(rank, path, &source);
    if (!located)
        fail(strerror(errno));
    if (!S_ISREG(source.st_mode))
        fail("it is not a regular file");
    FILE *file = fopen(located, "re");
    if (!file)
        fail(strerror(errno));
    printf("%lld ", (long long)source.st_mtime);
    if (is_built)
        printf("%lld", (long long)built.st_mtime);
    putchar('\n');
    copy_lines(file, line);
    fclose(file);
    fflush(stdout);
    _exit(0);
}

bool rw_read_source(const struct rw_process *rank, const struct rw_mapped_files *files, char *query,
                    int32_t *pipes)
{
    struct wanted wanted = {.line = strtoul(strsep(&query, "\n"), NULL, 10)};
    wanted.path_end = strsep(&query, "\n");
    pid_t child = wanted.path_end && wanted.line <= UINT32_MAX ? rw_fork_with_pipes(pipes) : -1;
    if (child != 0)
        return child > 0;

    int32_t tool[2];
    dprintf(STDERR_FILENO, "source\n");
    /* The look-up ends the query after its first line, which is the program's file. */
    bool is_started =
        query ? rw_look_up(RW_LINES, rank, files, query, tool) : rw_take_python_stack(rank, tool);
    const char *path =
        is_started ? find_path(tool[0], query ? path_from_addr2line : path_from_py_spy, &wanted) : NULL;
    if (!path)
        fail("the inspector found no such file among the rank's frames");
    print_source(rank, path, query, wanted.line);
}
