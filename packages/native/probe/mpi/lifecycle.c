/* MPI_Init and MPI_Finalize: where watching starts and ends. */
#include "probe/mpi/communicators.h"
#include "probe/mpi/intercept.h"
#include "probe/mpi/requests.h"
#include "probe/opal/progress.h"

#include <unistd.h>

/* The probe's own attributes that MPI_Finalize has yet to delete. */
static int markers_left;

static void leave_unwatched(struct rw_header *header, const char *reason)
{
    rw_copy_text(header->unwatched, sizeof header->unwatched, reason);
}

/* New threads are the library's only if no other thread of the program could have started them meanwhile. */
static void publish_library_threads(const struct rw_writer *writer, int threads_before)
{
    int32_t tids[RW_MAX_LIBRARY_THREADS];
    int count = threads_before == 1 ? rw_process_list_threads(tids, RW_MAX_LIBRARY_THREADS) : 0;
    for (int index = 0; index < count && index < RW_MAX_LIBRARY_THREADS; index++) {
        if (tids[index] != writer->thread->tid)
            writer->segment->header.library_threads[index] = tids[index];
    }
}

static enum rw_thread_level query_thread_level(void)
{
    int provided = 0;
    if (rw_mpi_abi.library.query_thread(&provided) != 0)
        return RW_LEVEL_MULTIPLE;
    enum rw_thread_level level = RW_LEVEL_SINGLE;
    for (int index = 0; index < 3 && provided >= rw_mpi_abi.thread_levels[index]; index++)
        level++;
    return level;
}

static int skip_copy(rw_word comm, int key, void *state, void *value, void *copy, int *is_copied)
{
    (void)comm;
    (void)key;
    (void)state;
    (void)value;
    (void)copy;
    *is_copied = 0;
    return 0;
}

static int on_marker_deleted(rw_word comm, int key, void *value, void *state)
{
    (void)comm;
    (void)key;
    (void)value;
    (void)state;
    const struct rw_writer *writer = --markers_left == 0 ? rw_thread_current() : NULL;
    if (writer) {
        rw_mpi_is_watching = false;
        rw_writer_begin(writer);
        writer->segment->header.phase = RW_PHASE_FINALIZING;
        rw_writer_commit(writer, RW_THREAD_BLOCKED);
    }
    return 0;
}

/*
 * MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, newest first, and their callbacks may
 * still communicate. An attribute set before any of the program's is deleted last, which tells that they are
 * done. MPICH goes on to those of MPI_COMM_WORLD. Open MPI does not until every rank has arrived.
 */
static void set_markers(void)
{
    const struct rw_mpi_library *library = &rw_mpi_abi.library;
    bool needs_world = !strstr(rw_mpi_abi.name, "Open MPI");
    int key = 0;
    markers_left = needs_world ? 2 : 1;
    if (library->comm_create_keyval((void *)skip_copy, (void *)on_marker_deleted, &key, NULL) != 0)
        return;
    library->comm_set_attr(rw_mpi_abi.comm_self, key, NULL);
    if (needs_world)
        library->comm_set_attr(rw_mpi_abi.comm_world, key, NULL);
    library->comm_free_keyval(&key);
}

static void start_watching(const struct rw_mpi_invocation *invocation)
{
    struct rw_segment *segment = invocation->writer->segment;
    struct rw_header *header = &segment->header;
    bool is_known = rw_mpi_abi_detect();
    int rank = 0;
    int size = 0;
    rw_copy_text(header->library, sizeof header->library, rw_mpi_abi.name);
    if (!is_known || rw_mpi_abi.library.comm_rank(rw_mpi_abi.comm_world, &rank) != 0 ||
        rw_mpi_abi.library.comm_size(rw_mpi_abi.comm_world, &size) != 0) {
        leave_unwatched(
            header, "the MPI library has an unknown ABI: neither Open MPI's, MPICH's nor the standard one");
        return;
    }
    if (size > RW_MAX_RANKS || !rw_mpi_comm_add_predefined(invocation, rank, size)) {
        leave_unwatched(header, "the job is too large for the probe");
        return;
    }

    enum rw_thread_level level = query_thread_level();
    leave_unwatched(header, "");
    /* The launcher's numbers may have been wrong, and a reader must never see a rank past the size. */
    __atomic_store_n(&header->rank, rank < header->size ? rank : 0, __ATOMIC_RELEASE);
    __atomic_store_n(&header->size, size, __ATOMIC_RELEASE);
    __atomic_store_n(&header->rank, rank, __ATOMIC_RELEASE);
    header->thread_level = level;
    rw_segment_record_settings(segment, environ);
    if (level == RW_LEVEL_MULTIPLE)
        rw_mpi_requests_expect_threads();
    set_markers();
    rw_opal_survey_transports();
    rw_mpi_is_watching = true;
}

int rw_mpi_init(struct rw_mpi_invocation *invocation)
{
    static bool was_called;
    if (was_called)
        return rw_mpi_forward(invocation);
    was_called = true;

    struct rw_segment *segment = invocation->writer->segment;
    for (int id = 0; id < RW_MPI_CALL_COUNT; id++)
        rw_segment_name_call(segment, (uint16_t)id, rw_mpi_calls[id].name);
    int threads_before = rw_process_list_threads(NULL, 0);
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_COLLECTIVE);
    rw_writer_begin(invocation->writer);
    segment->header.phase = RW_PHASE_INITIALIZING;

    int result = rw_mpi_run_as(invocation, &operation, RW_THREAD_BLOCKED);
    publish_library_threads(invocation->writer, threads_before);
    if (result == 0)
        start_watching(invocation);
    else
        leave_unwatched(&segment->header, "MPI_Init failed");
    segment->header.phase = RW_PHASE_RUNNING;
    return rw_mpi_finish(invocation, result);
}

/* A session has no world to number its ranks in, and its own thread level. */
int rw_mpi_session_init(struct rw_mpi_invocation *invocation)
{
    struct rw_segment *segment = invocation->writer->segment;
    rw_segment_note_gap(segment, RW_GAP_UNTRACKED_CALL);
    rw_mpi_requests_expect_threads();
    if (!rw_mpi_is_watching)
        leave_unwatched(&segment->header, "the program uses MPI sessions without MPI_Init");
    return rw_mpi_forward(invocation);
}

/* Until the markers are deleted the program's callbacks may be running, so the thread counts as outside MPI.
 */
int rw_mpi_finalize(struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    int result = rw_mpi_run_as(invocation, &operation, RW_THREAD_OUTSIDE);
    rw_mpi_is_watching = false;
    invocation->writer->segment->header.phase = RW_PHASE_FINALIZED;
    return rw_mpi_finish(invocation, result);
}
