/* What the first stage does in a container's runtime, where launchers/apptainer.c has bound nothing in. */
#ifndef RW_PROBE_PRELOAD_CONTAINERS_H
#define RW_PROBE_PRELOAD_CONTAINERS_H

/* Takes the probe out of LD_PRELOAD, of which every process in the container would otherwise complain. */
void rw_leave_container_alone(const char *program);

#endif
