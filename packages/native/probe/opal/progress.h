/* Open MPI's progress callbacks. */
#ifndef RW_PROBE_OPAL_PROGRESS_H
#define RW_PROBE_OPAL_PROGRESS_H

/* After MPI_Init: names the callbacks of the transports in use, and lists those that are not registered. */
void rw_opal_publish_transports(void);

#endif
