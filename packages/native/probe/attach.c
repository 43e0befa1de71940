#include "probe/attach.h"

#include "probe/exit_reason.h"
#include "probe/folder.h"
#include "probe/site.h"
#include "probe/stubs.h"
#include "probe/thread.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* rw_process_segment is in private memory, where no agent sees it. */
static bool is_placeholder;

static void use_segment(struct rw_segment *segment)
{
    static uint32_t ignored_mark;
    rw_process_segment = segment;
    rw_stub_mark_target = segment ? &segment->header.untracked_call : &ignored_mark;
}

/* All that the probe writes before MPI starts. */
static void copy_early_state(struct rw_segment *to, const struct rw_segment *from)
{
    memcpy(to->call_names, from->call_names, sizeof to->call_names);
    to->header.untracked_call = from->header.untracked_call;
    to->header.gaps = from->header.gaps;
}

/*
 * The child of a fork is not the rank, and must not write as if it were. Before MPI has started it may yet
 * become the rank, as under a supervisor. Few do, so until then it gets only a placeholder.
 */
static void leave_parents_segment(void)
{
    const struct rw_segment *parents = rw_process_segment;
    int saved_errno = errno;
    void *memory = MAP_FAILED;
    if (parents && parents->header.phase == RW_PHASE_LOADED)
        memory = mmap(NULL, sizeof *parents, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    is_placeholder = parents && memory != MAP_FAILED;
    if (is_placeholder)
        copy_early_state(memory, parents);
    use_segment(is_placeholder ? memory : NULL);
    rw_thread_forget_slot();
    rw_site_leave();
    errno = saved_errno;
}

/* Under `watch` the segment is a file for that command's agent, which the site's reads too. */
static struct rw_segment *create_file(const struct rw_segment_options *options, bool is_in_site)
{
    int fd = -1;
    struct rw_segment *segment = rw_segment_create(options, is_in_site ? &fd : NULL);
    if (fd >= 0)
        rw_site_hand_over(fd, options->launcher_fd);
    rw_folder_allow_ptrace(options->directory, options->run);
    return segment;
}

static struct rw_segment *create_segment(void)
{
    const char *directory = getenv("RANKWATCH_DIR");
    char run[NAME_MAX] = "";
    bool has_folder = directory && rw_folder_find(directory, run, sizeof run);
    bool is_in_site = rw_site_is_watching();
    if (!has_folder && !is_in_site)
        return NULL;

    const struct rw_launch_info *launch = &rw_process_launch_info;
    rw_process_launch_info = (struct rw_launch_info){0};
    rw_launch_info_read(&rw_process_launch_info);
    struct rw_segment_options options = {
        .directory = directory,
        .run = run,
        .world = launch->world,
        .rank = launch->rank,
        .size = launch->size,
        .launcher_fd = launch->pmi_fd,
    };
    struct rw_segment *segment = has_folder ? create_file(&options, is_in_site) : NULL;
    if (!segment && is_in_site)
        segment = rw_site_create_segment(&options);
    if (segment && launch->is_spawned)
        rw_segment_note_link(segment, RW_LINK_SPAWNED);
    rw_exit_reason_install_hooks(launch->pmi_fd);
    return segment;
}

static void attach_first(void)
{
    if (pthread_atfork(NULL, NULL, leave_parents_segment) == 0)
        use_segment(create_segment());
}

static void replace_placeholder(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (is_placeholder) {
        struct rw_segment *segment = create_segment();
        if (segment)
            copy_early_state(segment, rw_process_segment);
        use_segment(segment);
        /* A thread that finds this cleared also finds the segment. */
        __atomic_store_n(&is_placeholder, false, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
}

struct rw_segment *rw_process_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, attach_first);
    if (__atomic_load_n(&is_placeholder, __ATOMIC_ACQUIRE))
        replace_placeholder();
    errno = saved_errno;
    return rw_process_segment;
}
