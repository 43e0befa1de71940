#include "probe/exit_reason.h"

#include "probe/layer.h"
#include "probe/thread.h"
#include "telemetry/segment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MPICH's connection to its launcher, or a number that no descriptor has. */
static int pmi_fd = INT32_MIN;

void rw_exit_reason_record(enum rw_exit_reason_kind kind, int code)
{
    if (rw_process_segment)
        rw_segment_note_exit(rw_process_segment, kind, code);
}

static void note_exit(int status, void *unused)
{
    (void)unused;
    rw_exit_reason_record(RW_EXIT_REASON_EXIT, status & 0xff);
}

void rw_exit_reason_install_hooks(int launcher_fd)
{
    if (launcher_fd > 0)
        pmi_fd = launcher_fd;
#ifdef __GLIBC__
    on_exit(note_exit, NULL);
#endif
}

/* It counts as a move, since the library may have taken in messages until now. */
static void note_barrier(void)
{
    if (!rw_process_segment || rw_process_segment->header.phase != RW_PHASE_FINALIZING || !rw_this_thread.mpi)
        return;
    rw_thread_begin(rw_this_thread.shown);
    rw_process_segment->header.is_in_last_barrier = true;
    rw_thread_end(rw_this_thread.shown);
}

/* `cmd=abort exitcode=N` in PMI-1, and the same after a length in PMI-2. */
__attribute__((cold, noinline)) static void read_command(const void *bytes, size_t length)
{
    char command[64] = "";
    memcpy(command, bytes, length < sizeof command ? length : sizeof command - 1);
    const char *name = strstr(command, "cmd=");
    const char *code = strstr(command, "exitcode=");
    if (name && strncmp(name, "cmd=barrier_in", strlen("cmd=barrier_in")) == 0)
        note_barrier();
    if (name && strncmp(name, "cmd=abort", strlen("cmd=abort")) == 0)
        rw_exit_reason_record(RW_EXIT_REASON_FATAL_ERROR,
                              code ? (int)strtol(code + strlen("exitcode="), NULL, 10) : 0);
}

/* MPICH has no function to stand in front of: its request to end the job is the only sign of a fatal error.
 */
RW_WRAPPER(ssize_t, write, int fd, const void *bytes, size_t length)
{
    if (fd == pmi_fd && bytes)
        read_command(bytes, length);
    return next_write(fd, bytes, length);
}

static const struct rw_hook HOOKS[] = {RW_HOOK(write), {0}};
const struct rw_layer rw_layer_pmi = {RW_ANCHOR_LIBC, HOOKS};
const struct rw_layer rw_layer_old_pmi = {RW_ANCHOR_LIBPTHREAD, HOOKS};
