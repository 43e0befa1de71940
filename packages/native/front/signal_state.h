/* The front's own signal mask and actions, and the way back to those that it inherited. */
#ifndef RW_FRONT_SIGNAL_STATE_H
#define RW_FRONT_SIGNAL_STATE_H

#include <stdbool.h>

/* Must come before the first fork. */
void rw_signal_state_save(void);
void rw_signal_state_restore(void);

/* Blocks every signal, and returns a descriptor to read them from, or -1. */
int rw_signal_state_block_all(void);
bool rw_signal_is_pending(int number);

bool rw_signal_cancels_job(int number);
/* Whether a signal that cancels a job has come, and has not been read. */
bool rw_signal_is_cancel_pending(void);

/* Stops or ends the front, as the signal does to a process that has no handler. */
void rw_signal_take_default_action(int number);

#endif
