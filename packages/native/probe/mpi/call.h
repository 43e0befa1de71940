/* A wrapped MPI call: its row in calls.def, one invocation of it, and the handlers that rows can name. */
#ifndef RW_PROBE_MPI_CALL_H
#define RW_PROBE_MPI_CALL_H

#include "probe/mpi/abi.h"
#include "telemetry/thread.h"

enum rw_mpi_call_id {
#define C_CALL(Name, ...) RW_MPI_##Name,
#define LARGE(...)
#define EXTENSION(...)
#define FORTRAN(...)
#include "probe/mpi/calls.def"
    RW_MPI_CALL_COUNT
};
_Static_assert((int)RW_MPI_CALL_COUNT <= (int)RW_MAX_CALLS, "the segment has room for every call's name");

enum rw_mpi_call_flag {
    /* Handled before MPI is initialised too. */
    RW_CALL_STARTS = 1 << 0,
    /* MPI calls made inside it are the library's own. */
    RW_CALL_HIDES_CALLS = 1 << 1,
    /* MPI calls made inside it are the program's, from attribute callbacks. */
    RW_CALL_RUNS_CALLBACKS = 1 << 2,
    RW_CALL_PERSISTS = 1 << 3,
    RW_CALL_POLLS = 1 << 4,
    /* It leaves the message or the request where it is. */
    RW_CALL_PEEKS = 1 << 5,
    RW_CALL_REQUEST_BY_VALUE = 1 << 6,
    RW_CALL_KEEPS_MEMBERS = 1 << 7,
    RW_CALL_LABEL_IS_TEXT = 1 << 8,
    /* Its handle is a file's, which is a pointer even where other handles are integers. */
    RW_CALL_ON_FILE = 1 << 9,
    RW_CALL_UNTRACKED = 1 << 10,
    RW_CALL_CONNECTS = 1 << 11,
};

/* Which way a collective's data must travel, and so whom it must wait for in any implementation. */
enum rw_mpi_flow {
    RW_FLOW_UNKNOWN,
    RW_FLOW_SYNCHRONIZES,
    RW_FLOW_ALL_TO_ALL,
    RW_FLOW_FROM_ROOT,
    RW_FLOW_TO_ROOT,
};

/* An argument's position from 1, or 0 where the call has no such argument. */
typedef uint8_t rw_position;

struct rw_mpi_message {
    rw_position count;
    rw_position type;
    rw_position peer;
    rw_position tag;
};

struct rw_mpi_invocation;
typedef int rw_mpi_handler(struct rw_mpi_invocation *invocation);

struct rw_mpi_call {
    rw_mpi_handler *handler;
    const char *name;
    uint16_t id;
    uint16_t flags;
    uint8_t arity;
    /* An rw_operation_kind for the send or an rw_epoch_kind, an rw_mpi_flow, and an rw_communicator_kind for
     * the output. */
    uint8_t kind;
    uint8_t flow;
    uint8_t makes;
    struct rw_mpi_message send;
    struct rw_mpi_message receive;
    rw_position comm;
    rw_position root;
    rw_position output;
    rw_position label;
    rw_position request;
    rw_position count;
    rw_position found;
    rw_position done_count;
    rw_position indices;
    rw_position status;
    /* Of one-sided calls: the target's rank, the kind of lock, and the group of an epoch. */
    rw_position target;
    rw_position mode;
    rw_position group;
};

extern const struct rw_mpi_call rw_mpi_calls[RW_MPI_CALL_COUNT];

struct rw_mpi_invocation {
    const struct rw_mpi_call *call;
    /* Indexed by position. A handler may replace an argument before it forwards the call. */
    rw_word *arguments;
    void *function;
    bool has_large_counts;
    uint64_t site;
    const struct rw_writer *writer;
};

rw_mpi_handler rw_mpi_init, rw_mpi_session_init, rw_mpi_finalize, rw_mpi_opaque;
rw_mpi_handler rw_mpi_abort, rw_mpi_create_error_handler, rw_mpi_set_hint;
rw_mpi_handler rw_mpi_access, rw_mpi_lock, rw_mpi_unlock, rw_mpi_open_epoch, rw_mpi_close_epoch;
rw_mpi_handler rw_mpi_transfer, rw_mpi_post, rw_mpi_probe;
rw_mpi_handler rw_mpi_start, rw_mpi_cancel, rw_mpi_request_free, rw_mpi_await;
rw_mpi_handler rw_mpi_collective, rw_mpi_derive, rw_mpi_assemble, rw_mpi_rename, rw_mpi_destroy;

/* Calls the library. */
int rw_mpi_forward(const struct rw_mpi_invocation *invocation);

/* Records that the thread's current call has failed. No count can be trusted after that. */
void rw_mpi_note_failure(const struct rw_writer *writer, int code);

/* The message's size, or RW_NONE. */
int64_t rw_mpi_bytes(const struct rw_mpi_invocation *invocation, struct rw_mpi_message message);

static inline bool rw_mpi_has(const struct rw_mpi_invocation *invocation, enum rw_mpi_call_flag flag)
{
    return invocation->call->flags & flag;
}

static inline int rw_mpi_int(const struct rw_mpi_invocation *invocation, rw_position position)
{
    return (int)invocation->arguments[position];
}

/* An output argument's value, after a call that succeeded. */
static inline int rw_mpi_int_at(const struct rw_mpi_invocation *invocation, rw_position position)
{
    return *(const int *)invocation->arguments[position];
}

/* The call with nothing known about it yet. */
static inline struct rw_operation rw_mpi_operation(const struct rw_mpi_invocation *invocation,
                                                   enum rw_operation_kind kind)
{
    return (struct rw_operation){
        .bytes = RW_NONE,
        .site = invocation->site,
        .peer = RW_NONE,
        .tag = RW_NONE,
        .call = invocation->call->id,
        .kind = (uint8_t)kind,
    };
}

/* Opens the write in which the handler records how the call ended. */
static inline int rw_mpi_note_return(const struct rw_mpi_invocation *invocation, int result)
{
    rw_writer_begin(invocation->writer);
    if (result != 0)
        rw_mpi_note_failure(invocation->writer, result);
    return result;
}

/* Commits the open write, makes the call, and notes its return. */
static inline int rw_mpi_run(const struct rw_mpi_invocation *invocation, enum rw_thread_state state)
{
    rw_writer_commit(invocation->writer, state);
    return rw_mpi_note_return(invocation, rw_mpi_forward(invocation));
}

/* The same for a call that needs to record nothing on its way in but itself. */
static inline int rw_mpi_run_as(const struct rw_mpi_invocation *invocation,
                                const struct rw_operation *operation, enum rw_thread_state state)
{
    rw_writer_begin(invocation->writer);
    rw_writer_set_call(invocation->writer, operation);
    return rw_mpi_run(invocation, state);
}

/* Closes the write that rw_mpi_run opened, and hands its result on. */
static inline int rw_mpi_finish(const struct rw_mpi_invocation *invocation, int result)
{
    rw_writer_complete(invocation->writer);
    return result;
}

#endif
