/*
 * The source lines around one of a rank's frames. The agent names no file to open. It says which frame it
 * means, and the path is the one that addr2line or py-spy then gives for the rank, or there is none.
 */
#ifndef RW_HOST_HELPER_SOURCE_H
#define RW_HOST_HELPER_SOURCE_H

#include "host/helper/mapped_files.h"
#include "host/helper/process.h"

/* `query` has a line for the line's number and one for the end of the file's path. For a native frame a query
 * of rw_look_up follows. It is changed. The pipes are as a tool's. The output has a line with the seconds at
 * which the source and any program's file were last changed, and then the source's lines. */
bool rw_read_source(const struct rw_process *rank, const struct rw_mapped_files *files, char *query,
                    int32_t *pipes);

#endif
