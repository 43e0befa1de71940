/* How a rank ends, where that is its own doing. */
#ifndef RW_PROBE_EXIT_REASON_H
#define RW_PROBE_EXIT_REASON_H

#include "telemetry/layout.h"

/* Starts to look out for an exit, and for a library that has the launcher end the job. */
void rw_exit_reason_install_hooks(int launcher_fd);

void rw_exit_reason_record(enum rw_exit_reason_kind kind, int code);

#endif
