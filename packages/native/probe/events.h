/* Connection events, for the layers below MPI. They do nothing in a process that is no rank, and leave errno
 * alone. */
#ifndef RW_PROBE_EVENTS_H
#define RW_PROBE_EVENTS_H

#include "telemetry/fabric.h"

/* Returns the event's number, or 0. */
uint64_t rw_event_record(struct rw_connection_note note);
void rw_event_amend(uint64_t number, struct rw_connection_note note);

/* What an errno says of the peer, which may be nothing. */
enum rw_meaning rw_event_meaning_of(int code);

/* An errno's text. Unlike strerror, it loads no translation. */
const char *rw_event_cause_of(int code);

/* For addresses that have no form of their own: `PREFIX:` and the first bytes in hexadecimal. */
void rw_event_format_bytes(const char *prefix, const void *bytes, size_t length,
                           char text[static RW_ADDRESS_BYTES]);

/* A function's name, or else its file and the offset in it. */
void rw_event_name_function(const void *function, char *text, size_t text_bytes);

#endif
