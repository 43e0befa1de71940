/*
 * A helper in the front's process group, which knows two things that the front cannot. Linux does not say
 * whether a signal was sent to one process or to its group; but one that also reached the monitor has reached
 * the job. And while the front is stopped, the monitor continues it if somebody continues or kills only the
 * job.
 */
#ifndef RW_FRONT_MONITOR_H
#define RW_FRONT_MONITOR_H

#include <stdbool.h>
#include <sys/types.h>

bool rw_monitor_start(void);
void rw_monitor_end(void);
pid_t rw_monitor_pid(void);

bool rw_monitor_also_got(int signal_number, pid_t sender);

/* From now on, continues the front whenever this process is not stopped. 0 ends that. */
void rw_monitor_follow(pid_t stopped_job);

#endif
