/* A process that is held by its folder in /proc, which never comes to name another when its pid is reused. */
#ifndef RW_HOST_HELPER_PROCESS_H
#define RW_HOST_HELPER_PROCESS_H

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct rw_process {
    pid_t pid;
    int folder;
};

struct rw_owner {
    uid_t uid;
    gid_t gid;
    size_t group_count;
    gid_t groups[NGROUPS_MAX];
};

/* Both pass over a process that has more than one user or group, as a setuid program has. The first also
 * fails unless the process is of the user who connected. The second lists /proc: for root the processes of
 * all others, and for anybody else their own. */
bool rw_process_pin_peer(struct rw_process *process, int connection, struct rw_owner *owner);
bool rw_process_pin_next(struct rw_process *process, DIR *all, struct rw_owner *owner);

/* Fails unless the process or thread descends from `ancestor`. */
bool rw_process_pin_descendant(struct rw_process *process, pid_t id, const struct rw_process *ancestor);

/* Returns a new descriptor of the segment that it holds, or -1. Only such a process is a rank. */
int rw_process_open_segment(const struct rw_process *process);

/* NULL on failure. */
FILE *rw_process_open(const struct rw_process *process, const char *name);
DIR *rw_process_list(const struct rw_process *process, const char *name);

/* The letter of its state, or 0 once it has gone. */
char rw_process_state(const struct rw_process *process);

#endif
