#ifndef RW_TRANSPORT_STATUS_H
#define RW_TRANSPORT_STATUS_H

#include <stdint.h>

enum rw_status {
    RW_OK,
    /* Nothing was done, for lack of room or of an answer. Try again after some progress. */
    RW_AGAIN,
    /* Between the core and a transport: begun, and the transport will say when it has ended. */
    RW_PENDING,
    RW_TIMED_OUT,
    RW_INVALID,
    RW_NO_MEMORY,
    /* This host lacks the library, the provider or the device. */
    RW_UNAVAILABLE,
    /* The message was longer than the receive's buffer, which holds its start. */
    RW_TRUNCATED,
    RW_BAD_ADDRESS,
    RW_UNREACHABLE,
    RW_PEER_LOST,
    RW_PEER_CLOSED,
    RW_PEER_MISBEHAVED,
};

struct rw_error {
    enum rw_status status;
    /* The rank at the other end, or -1. */
    int32_t peer;
    char text[320];
};

/* Fills in the error, and returns its status. */
__attribute__((format(printf, 4, 5))) enum rw_status rw_fail(struct rw_error *error, enum rw_status status,
                                                             int32_t peer, const char *format, ...);

#endif
