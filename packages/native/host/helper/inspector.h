/*
 * An inspector has the rights of one user, and answers the agent about that user's ranks. It inspects no
 * process that lacks a segment of that user's, and reads of a rank only what is listed in inspector.c.
 */
#ifndef RW_HOST_HELPER_INSPECTOR_H
#define RW_HOST_HELPER_INSPECTOR_H

/* Returns when the agent closes the channel. */
void rw_inspect(int channel);

#endif
