/* MPI_Init, MPI_Finalize and sessions: where watching starts and ends. */
#include "probe/mpi/handlers.h"
#include "probe/mpi/handles.h"
#include "probe/mpi/requests.h"
#include "probe/mpi/world.h"
#include "probe/opal/progress.h"

#include <unistd.h>

struct rw_mpi_world rw_mpi_world;

/* The probe's own attributes that MPI_Finalize has yet to delete, and that call. */
static int markers_left;
static struct rw_operation finalize;

static bool has_world_model;
/* The one session whose groups are followed, or 0. */
static rw_word session;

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
    /* A session that is still open can go on communicating. */
    const struct rw_mpi_thread *self = --markers_left == 0 && !session ? rw_mpi_thread_current() : NULL;
    if (self) {
        rw_mpi_is_watching = false;
        rw_thread_begin(self->writer.thread);
        self->writer.segment->header.phase = RW_PHASE_FINALIZING;
        rw_thread_set_call(self->writer.thread, &finalize, RW_THREAD_BLOCKED);
        rw_thread_end(self->writer.thread);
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

/* The launcher's name for the job holds only if the launcher and MPI mean the same ranks. */
static void publish_rank(struct rw_segment *segment, int rank, int size)
{
    struct rw_header *header = &segment->header;
    const struct rw_launch_info *launch = &rw_process_launch_info;
    bool agrees = launch->size == 0 || (launch->rank == rank && launch->size == size);
    if (size > 1 && !(launch->is_world_unique && agrees))
        rw_segment_note_gap(segment, RW_GAP_UNKNOWN_JOB);
    /* A reader must never see a rank past the size. */
    __atomic_store_n(&header->rank, rank < header->size ? rank : 0, __ATOMIC_RELEASE);
    __atomic_store_n(&header->size, size, __ATOMIC_RELEASE);
    __atomic_store_n(&header->rank, rank, __ATOMIC_RELEASE);
    rw_mpi_world.rank = rank;
    rw_mpi_world.size = size;
}

static void raise_thread_level(struct rw_header *header, enum rw_thread_level level)
{
    if (level > header->thread_level)
        header->thread_level = level;
    if (level == RW_LEVEL_MULTIPLE)
        rw_mpi_has_threads = true;
}

static bool start_watching(struct rw_segment *segment, int rank, int size)
{
    if (size > RW_MAX_RANKS) {
        rw_process_leave_unwatched("the job is too large for the probe");
        return false;
    }
    if (rw_mpi_world.size == 0) {
        rw_mpi_requests_start(segment);
        rw_segment_record_settings(segment, environ);
    }
    publish_rank(segment, rank, size);
    rw_mpi_add_predefined_types();
    rw_opal_publish_transports();
    rw_mpi_is_watching = true;
    return true;
}

static void start_world_model(const struct rw_mpi_invocation *invocation)
{
    struct rw_segment *segment = invocation->self->writer.segment;
    int rank = 0;
    int size = 0;
    rw_mpi_abi.library.comm_rank(rw_mpi_abi.comm_world, &rank);
    rw_mpi_abi.library.comm_size(rw_mpi_abi.comm_world, &size);
    raise_thread_level(&segment->header, query_thread_level());
    has_world_model = start_watching(segment, rank, size);
    if (has_world_model && !rw_mpi_comm_add_predefined(invocation, rank, size))
        rw_mpi_forbid_proofs(RW_CAUSE_NO_MEMORY);
    if (has_world_model)
        set_markers();
}

/* Its ranks are numbered in the one process set that every library has. Nothing is assumed of its threads. */
static void start_session(const struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_library *library = &rw_mpi_abi.library;
    struct rw_segment *segment = invocation->self->writer.segment;
    int rank = 0;
    int size = 0;
    raise_thread_level(&segment->header, RW_LEVEL_MULTIPLE);
    if (rw_mpi_is_watching)
        return;
    rw_word handle = rw_mpi_handle_behind(invocation, invocation->call->output);
    if (!library->group_from_session_pset ||
        library->group_from_session_pset(handle, "mpi://WORLD", &rw_mpi_world.group) != 0 ||
        library->group_rank(rw_mpi_world.group, &rank) != 0 ||
        library->group_size(rw_mpi_world.group, &size) != 0)
        rw_process_leave_unwatched("its MPI session has no process set mpi://WORLD");
    else if (start_watching(segment, rank, size))
        session = handle;
}

static int initialise(struct rw_mpi_invocation *invocation, void (*start)(const struct rw_mpi_invocation *))
{
    struct rw_header *header = &invocation->self->writer.segment->header;
    int threads_before = rw_process_list_threads(NULL, 0);
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_COLLECTIVE);
    if (rw_mpi_is_watching) {
        rw_mpi_world.has_several_sessions = true;
        rw_mpi_forbid_proofs(RW_CAUSE_SECOND_SESSION);
    }
    rw_thread_begin(invocation->thread);
    if (!rw_mpi_is_watching)
        header->phase = RW_PHASE_INITIALIZING;
    rw_thread_set_call(invocation->thread, &operation, RW_THREAD_BLOCKED);

    int result = rw_mpi_run(invocation);
    publish_library_threads(&invocation->self->writer, threads_before);
    bool is_known = result == 0 && rw_mpi_abi_confirm();
    rw_copy_text(header->library, sizeof header->library, rw_mpi_abi.name);
    if (is_known)
        start(invocation);
    else if (!rw_mpi_is_watching)
        rw_process_leave_unwatched(result == 0 ? "the MPI library has an unknown version of the standard ABI"
                                               : "MPI could not be initialised");
    header->phase = RW_PHASE_RUNNING;
    return rw_mpi_finish(invocation, result);
}

int rw_mpi_init(struct rw_mpi_invocation *invocation)
{
    static bool was_called;
    if (was_called)
        return rw_mpi_forward(invocation);
    was_called = true;
    return initialise(invocation, start_world_model);
}

/* The only call that threads may make at once before the probe knows that they do. */
int rw_mpi_session_init(struct rw_mpi_invocation *invocation)
{
    static bool is_starting;
    if (__atomic_exchange_n(&is_starting, true, __ATOMIC_ACQUIRE)) {
        rw_mpi_world.has_several_sessions = true;
        rw_mpi_forbid_proofs(RW_CAUSE_SECOND_SESSION);
        return rw_mpi_forward(invocation);
    }
    int result = initialise(invocation, start_session);
    __atomic_store_n(&is_starting, false, __ATOMIC_RELEASE);
    return result;
}

static int finish(const struct rw_mpi_invocation *invocation, int result)
{
    if (!has_world_model && !session) {
        rw_mpi_is_watching = false;
        invocation->self->writer.segment->header.phase = RW_PHASE_FINALIZED;
    }
    return rw_mpi_finish(invocation, result);
}

/* Until the markers are deleted the program's callbacks may be running, so the thread counts as outside MPI.
 */
int rw_mpi_finalize(struct rw_mpi_invocation *invocation)
{
    finalize = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    int result = rw_mpi_run_as(invocation, &finalize, RW_THREAD_OUTSIDE);
    has_world_model = false;
    return finish(invocation, result);
}

/* A session has no attributes of its own, so no code of the program's runs in this call. */
int rw_mpi_session_finalize(struct rw_mpi_invocation *invocation)
{
    if (!session || rw_mpi_handle_behind(invocation, 1) != session)
        return rw_mpi_opaque(invocation);
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    rw_mpi_abi.library.group_free(&rw_mpi_world.group);
    rw_mpi_world.group = 0;
    session = 0;
    rw_thread_begin(invocation->thread);
    if (!has_world_model) {
        rw_mpi_is_watching = false;
        invocation->self->writer.segment->header.phase = RW_PHASE_FINALIZING;
    }
    rw_thread_set_call(invocation->thread, &operation, RW_THREAD_BLOCKED);
    return finish(invocation, rw_mpi_run(invocation));
}
