#include "host/helper/mapped_files.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILES = 4096,
    MAX_PATHS = 65536,
};

static const char *skip_field(const char *text)
{
    text += strcspn(text, " \n");
    return text + strspn(text, " ");
}

bool rw_parse_mapping(const char *line, struct rw_mapped_file *file, size_t *path_length)
{
    const char *permissions = skip_field(line);
    const char *inode = skip_field(skip_field(skip_field(permissions)));
    *file = (struct rw_mapped_file){skip_field(inode), strtoull(inode, NULL, 10)};
    *path_length = strcspn(file->path, "\n");
    return strcspn(permissions, "x \n") == 2 && file->path[0] == '/';
}

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* NULL once there are too many. */
static const char *share(const char *path, size_t length)
{
    static void *paths;
    static int count;
    char *copy = strndup(path, length);
    char **found = NULL;
    if (copy)
        found = count < MAX_PATHS ? tsearch(copy, &paths, compare) : tfind(copy, &paths, compare);
    if (found && *found == copy) {
        count++;
        return copy;
    }
    free(copy);
    return found ? *found : NULL;
}

void rw_mapped_files_note(struct rw_mapped_files *files, const char *maps)
{
    if (*maps)
        files->count = 0;
    for (const char *line = maps; *line && files->count < MAX_FILES;) {
        struct rw_mapped_file file;
        size_t length;
        file.path = rw_parse_mapping(line, &file, &length) ? share(file.path, length) : NULL;
        struct rw_mapped_file *grown =
            file.path ? realloc(files->all, (files->count + 1) * sizeof file) : NULL;
        if (grown) {
            files->all = grown;
            files->all[files->count++] = file;
        }
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
}

const struct rw_mapped_file *rw_mapped_files_find(const struct rw_mapped_files *files, const char *path)
{
    for (size_t index = 0; index < files->count; index++) {
        if (strcmp(files->all[index].path, path) == 0)
            return &files->all[index];
    }
    return NULL;
}

void rw_mapped_files_clear(struct rw_mapped_files *files)
{
    free(files->all);
    *files = (struct rw_mapped_files){0};
}
