/*
 * Captured output. The job writes to pipes, and a helper for each passes the bytes on and leaves a copy for
 * the watcher. The helpers wait for neither the front nor the watcher, and live until the last writer has
 * gone.
 */
#ifndef RW_FRONT_CAPTURE_H
#define RW_FRONT_CAPTURE_H

#include <stdbool.h>

/* The descriptors from which the watcher reads. */
struct rw_output_copy {
    int bytes;
    /* An eventfd, which counts the bytes that made room for newer ones. */
    int dropped;
};

bool rw_capture_open_copy(struct rw_output_copy *opened);

/*
 * `passes_on`: the output also goes where it would have gone.
 * `is_whole`: the watcher needs all of it, so the helpers do wait for it, until it is once 10 seconds late.
 */
bool rw_capture_start(bool passes_on, bool is_whole);
void rw_capture_cancel(void);

/* In the job's process: puts the pipes in place of stdout and stderr. */
void rw_capture_redirect(void);
/* In the front, once the job has its own ends of the pipes. */
void rw_capture_close_job_ends(void);

/* Waits until all that the job has written is passed on, unless the user cancels. */
void rw_capture_flush(void);

#endif
