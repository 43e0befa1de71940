/*
 * The watcher is the Node process that parses the options and diagnoses the job. It may die or hang at any
 * time, so every wait for it is limited. apps/cli/src/front/connection.ts is the other side, and lists the
 * messages.
 */
#ifndef RW_FRONT_WATCHER_H
#define RW_FRONT_WATCHER_H

#include <stdbool.h>

#include "front/capture.h"

/* Valid until the next one is received. */
struct rw_message {
    const char *name;
    const char *value;
};

/* On failure, errno says why. */
bool rw_watcher_start(char **arguments, struct rw_output_copy captured_output);

/* For poll. -1 once the watcher has gone. */
int rw_watcher_socket(void);
void rw_watcher_send(const char *name, int value);
/* Returns false if the watcher has gone, or the time is up. */
bool rw_watcher_receive(struct rw_message *message, int timeout_ms);
/* Takes in all that it says, until it has gone or been silent for this long. */
void rw_watcher_listen(int timeout_ms);

void rw_watcher_announce_signal(int number);
/* Waits for the answer to the last announcement. No answer allows the signal. */
bool rw_watcher_allows_signal(void);

void rw_watcher_kill(int signal_number);
/* Kills it if it is still there. Returns NULL if it had finished its work, and otherwise what went wrong. */
const char *rw_watcher_end(void);
/* The exit status that it has asked for in place of the job's, or -1. */
int rw_watcher_exit_status(void);

#endif
