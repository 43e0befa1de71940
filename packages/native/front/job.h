/* The job's process: a child of the front, in its process group, with all the state that the front inherited.
 */
#ifndef RW_FRONT_JOB_H
#define RW_FRONT_JOB_H

#include <sys/types.h>

#include "front/order.h"

/* Returns the pid, or -1. If the command cannot be run, the process exits as a shell's would. */
pid_t rw_job_start(const struct rw_order *order);
int rw_job_status_for_exec_error(int error);

/* Passes signals on and stops when the job stops, until it has ended. Returns its status, as waitpid gives
 * it. */
int rw_job_follow(pid_t job, int signals);

_Noreturn void rw_job_end_likewise(int status);

#endif
