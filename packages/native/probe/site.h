/* Gives the rank's segment to the node's site agent. telemetry/handover.h describes it. */
#ifndef RW_PROBE_SITE_H
#define RW_PROBE_SITE_H

#include "telemetry/segment.h"

/* The job has the site's variable, and neither its user nor the site has switched that off. */
bool rw_site_is_watching(void);

/* Makes a sealed memfd, and hands it over. Returns NULL on any trouble. It never blocks. */
struct rw_segment *rw_site_create_segment(const struct rw_segment_options *options);

/* Hands over a segment that exists, and takes the descriptor. Returns the agent's pid, or 0. */
int rw_site_hand_over(int fd, int launcher_fd);

/* In the child of a fork, which must not pass for the rank or keep its connection open. */
void rw_site_leave(void);

#endif
