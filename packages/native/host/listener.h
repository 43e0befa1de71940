/*
 * The site agent's socket, to which every user may connect. A thread of its own takes what they send, so that
 * a flood or a stalled sender never reaches the agent, and writes each arrival to a pipe.
 */
#ifndef RW_HOST_LISTENER_H
#define RW_HOST_LISTENER_H

#include "host/export.h"

#include <stdint.h>

/* docs/limits.md repeats these, and src/listener.ts the kinds. */
enum {
    /* For each user. */
    RW_CONNECTIONS_AT_ONCE = 2048,
    RW_CONNECTIONS_A_SECOND = 256,
    RW_SILENT_CONNECTIONS = 512,
    RW_SILENT_FOR_MS = 10000,
    /* A frozen agent's backlog holds segments, which count against their user's limit of open files. */
    RW_BACKLOG = 256,
};

enum rw_arrival_kind {
    RW_ARRIVAL_SEGMENT,
    RW_ARRIVAL_SIGN_IN,
    /* The backlog may have been full, so ranks may have been turned away unseen. */
    RW_ARRIVAL_OVERFLOW,
    /* A user's refusals are told once a second. */
    RW_REFUSED_RATE,
    RW_REFUSED_SILENCE,
    RW_REFUSED_REQUEST,
    RW_REFUSED_DESCRIPTOR,
};

/* The descriptors are the reader's to close, and -1 where there is none. */
struct rw_arrival {
    int32_t kind;
    int32_t connection;
    int32_t segment;
    int32_t pid;
    uint32_t uid;
    uint32_t gid;
};

/* Returns the pipe's end to read, or a negative errno. It listens until the process ends, and only once. */
RW_HOST_EXPORT int rw_listen(const char *path);

#endif
