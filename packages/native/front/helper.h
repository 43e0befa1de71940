/* The front's small child processes. They inherit a mask that blocks every signal. */
#ifndef RW_FRONT_HELPER_H
#define RW_FRONT_HELPER_H

#include <sys/types.h>

struct rw_helper {
    /* 0 if it does not run. */
    pid_t pid;
    /* One end of a socket between the helper and the front. */
    int socket;
};

/* Lets helpers write their names over the command line. */
void rw_helper_set_command_line(char **words);

/*
 * Returns what fork does, and gives each side its end of the socket. The helper takes the name as its command
 * line too, so that `pkill rankwatch` and `pkill -f mpirun` pass it by.
 */
pid_t rw_helper_fork(struct rw_helper *helper, const char *name);
void rw_helper_kill(struct rw_helper *helper);

#endif
