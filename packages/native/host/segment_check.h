/* What a site agent and its helper take for a rank's segment. */
#ifndef RW_HOST_SEGMENT_CHECK_H
#define RW_HOST_SEGMENT_CHECK_H

#include <stdbool.h>
#include <sys/types.h>

/* `link` is where a descriptor leads in /proc. */
bool rw_is_segment_name(const char *link);

/*
 * It is that user's, is in memory so that no read of it can block, and cannot change its size. Only the file
 * that a rank under `watch` has made for that command's agent is taken unsealed, since a file cannot be
 * sealed.
 */
bool rw_is_segment_of(int fd, uid_t uid);

#endif
