/* Sees to it that each signal which reaches the front reaches the job once. */
#ifndef RW_FRONT_FORWARD_H
#define RW_FRONT_FORWARD_H

#include <stdbool.h>
#include <sys/types.h>

/* Reads `signals`, a signalfd, until it is empty. */
void rw_forward_signals(int signals, pid_t job);

/* Whether the user has typed Ctrl-C. */
bool rw_forward_was_interrupted(void);

#endif
