/* The files that a rank has been seen to run. Source lines are looked up in no others, and also after its
 * end. */
#ifndef RW_HOST_HELPER_MAPPED_FILES_H
#define RW_HOST_HELPER_MAPPED_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rw_mapped_file {
    /* Shared by all ranks, and never freed. */
    const char *path;
    uint64_t inode;
};

struct rw_mapped_files {
    struct rw_mapped_file *all;
    size_t count;
};

/* Reads a line of /proc/PID/maps. Returns false unless it is of a file's code. The path is in the line. */
bool rw_parse_mapping(const char *line, struct rw_mapped_file *file, size_t *path_length);

/* Replaces them by those in the text of /proc/PID/maps, unless that is empty, as it is for a zombie. */
void rw_mapped_files_note(struct rw_mapped_files *files, const char *maps);

const struct rw_mapped_file *rw_mapped_files_find(const struct rw_mapped_files *files, const char *path);

void rw_mapped_files_clear(struct rw_mapped_files *files);

#endif
