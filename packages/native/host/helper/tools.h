/*
 * The only programs that an inspector runs. They are the system's or the installation's own, and run as the
 * rank's user alone, with an empty environment, no init file, and limits of time and memory. Each function
 * gives pipes from the tool's output and errors, and does not wait. The first line of the errors is the
 * tool's name.
 */
#ifndef RW_HOST_HELPER_TOOLS_H
#define RW_HOST_HELPER_TOOLS_H

#include "host/helper/mapped_files.h"
#include "host/helper/process.h"

bool rw_take_stack(const struct rw_process *rank, int32_t *pipes);
bool rw_take_python_stack(const struct rw_process *rank, int32_t *pipes);

enum rw_look_up_kind {
    RW_LINES,
    RW_SYMBOLS
};

/* `query` has a line for the file, one for the address of its first page, and one for each return address's
 * offset from that. It is changed. */
bool rw_look_up(enum rw_look_up_kind kind, const struct rw_process *rank, const struct rw_mapped_files *files,
                char *query, int32_t *pipes);

/* Returns 0 in a child that writes to the pipes, and otherwise as fork does. */
pid_t rw_fork_with_pipes(int32_t *pipes);

/* As the rank sees it, which differs in a container or with a private /tmp. Good until the next call. */
const char *rw_in_root_of(const struct rw_process *rank, const char *path);

#endif
