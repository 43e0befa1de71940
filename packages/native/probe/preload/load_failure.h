/* What the first stage does where the second does not load. */
#ifndef RW_PROBE_PRELOAD_LOAD_FAILURE_H
#define RW_PROBE_PRELOAD_LOAD_FAILURE_H

/* Tells the run's agent, if it can, that the second stage did not load. `reason` may be NULL. */
void rw_note_load_failure(const char *reason);

#endif
