/* A wrapped MPI call: its row in calls.def, and one invocation of it. */
#ifndef RW_PROBE_MPI_CALL_H
#define RW_PROBE_MPI_CALL_H

#include "probe/mpi/failures.h"
#include "probe/mpi/names.h"
#include "probe/mpi/threads.h"

enum rw_mpi_call_flag {
    /* Handled before MPI is initialised too. */
    RW_CALL_STARTS = 1 << 0,
    /* Handled whenever and from wherever it is called, with no thread to show it in. */
    RW_CALL_IS_LOCAL = 1 << 1,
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
    /* One call gives different members different communicators, and no argument tells those apart. */
    RW_CALL_MAKES_SEVERAL = 1 << 10,
    /* A Fortran binding may do its work without the C function, and so forbids proofs. */
    RW_CALL_SKIPPED_BY_FORTRAN = 1 << 11,
};

/* Which way a collective's data must travel, and so whom it must wait for in any implementation. */
enum rw_mpi_flow {
    RW_FLOW_UNKNOWN,
    RW_FLOW_SYNCHRONIZES,
    RW_FLOW_ALL_TO_ALL,
    RW_FLOW_FROM_ROOT,
    RW_FLOW_TO_ROOT,
    RW_FLOW_PREFIX,
    /* Each member's own share of a reduction. */
    RW_FLOW_REDUCED_SHARE,
};

/* An argument's position from 1, or 0 where the call has no such argument. */
typedef uint8_t rw_position;

struct rw_mpi_message {
    rw_position count;
    rw_position type;
    rw_position peer;
    rw_position tag;
};

/* Of a collective that has a count for each member. */
struct rw_mpi_counts {
    rw_position array;
    rw_position type;
};

enum rw_mpi_half {
    RW_SEND,
    RW_RECEIVE
};

struct rw_mpi_invocation;
typedef int rw_mpi_handler(struct rw_mpi_invocation *invocation);

struct rw_mpi_call {
    rw_mpi_handler *handler;
    uint16_t id;
    uint16_t flags;
    uint8_t arity;
    /* An rw_operation_kind for the send, an rw_epoch_kind or an rw_step_link; an rw_mpi_flow; and an
     * rw_communicator_kind for the output. */
    uint8_t kind;
    uint8_t flow;
    uint8_t makes;
    struct rw_mpi_message send;
    struct rw_mpi_message receive;
    struct rw_mpi_counts sends;
    struct rw_mpi_counts receives;
    rw_position comm;
    rw_position root;
    rw_position output;
    /* A name, a tag or a colour. */
    rw_position label;
    rw_position reorder;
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

struct rw_mpi_invocation {
    const struct rw_mpi_call *call;
    /* Indexed by position. A handler may replace an argument before it forwards the call. */
    rw_word *arguments;
    /* Read only when the call is made, which saves a register until then. */
    void *const *function;
    uint64_t site;
    /* NULL in a local call. */
    struct rw_mpi_thread *self;
    struct rw_thread *thread;
    uint8_t handle_bytes;
    bool has_large_counts;
    /* It came through frequent.c, which has already found these for each half. */
    bool is_frequent;
    struct {
        struct rw_mpi_route *route;
        const struct rw_mpi_known_handle *type;
    } found[2];
    /* And these for a wait: its only request's entry and the flags of its key, or how many are plain. */
    struct {
        size_t entry;
        uint64_t flags;
    } request;
    size_t plain_count;
};

/* Calls the library. */
int rw_mpi_forward(const struct rw_mpi_invocation *invocation);

RW_SPECIALISED int rw_mpi_forward_inline(const struct rw_mpi_invocation *invocation)
{
#define RW_STORED(position) invocation->arguments[position]
    RW_RETURN_CALL(int, *invocation->function, invocation->call->arity, RW_STORED);
}

RW_SPECIALISED bool rw_mpi_has(const struct rw_mpi_invocation *invocation, enum rw_mpi_call_flag flag)
{
    return invocation->call->flags & flag;
}

RW_SPECIALISED struct rw_mpi_message rw_mpi_message_of(const struct rw_mpi_invocation *invocation,
                                                       enum rw_mpi_half half)
{
    return half == RW_SEND ? invocation->call->send : invocation->call->receive;
}

RW_SPECIALISED int rw_mpi_int(const struct rw_mpi_invocation *invocation, rw_position position)
{
    return (int)invocation->arguments[position];
}

RW_SPECIALISED rw_word rw_mpi_handle_in(const struct rw_mpi_invocation *invocation, rw_position position)
{
    return rw_mpi_handle(invocation->arguments[position], invocation->handle_bytes);
}

/* An output argument's value, after a call that succeeded. */
RW_SPECIALISED int rw_mpi_int_at(const struct rw_mpi_invocation *invocation, rw_position position)
{
    return *(const int *)invocation->arguments[position];
}

/* The same for a handle. It may also be read before the call: a null pointer gives 0, which no handle is. */
RW_SPECIALISED rw_word rw_mpi_handle_behind(const struct rw_mpi_invocation *invocation, rw_position position)
{
    rw_word pointer = invocation->arguments[position];
    return pointer ? rw_mpi_handle_at(pointer, 0, invocation->handle_bytes) : 0;
}

/* MPI_STATUS_IGNORE is 1 in the ABI with small handles, and otherwise 0. */
RW_SPECIALISED bool rw_mpi_ignores_status(const struct rw_mpi_invocation *invocation)
{
    return invocation->arguments[invocation->call->status] == (invocation->handle_bytes == 4);
}

/* Only the status tells where a wildcard's message came from, so one is needed even if the program wants
 * none. */
RW_SPECIALISED const void *rw_mpi_ensure_status(struct rw_mpi_invocation *invocation)
{
    rw_word *status = &invocation->arguments[invocation->call->status];
    if (rw_mpi_ignores_status(invocation))
        *status = (rw_word)&invocation->self->spare_status;
    return (const void *)*status;
}

/* The call with nothing known about it yet. */
RW_SPECIALISED struct rw_operation rw_mpi_operation(const struct rw_mpi_invocation *invocation,
                                                    enum rw_operation_kind kind)
{
    return (struct rw_operation){
        .peer = RW_NONE,
        .tag = RW_NONE,
        .bytes = RW_NONE,
        .site = invocation->site,
        .call = invocation->call->id,
        .kind = (uint8_t)kind,
    };
}

/* Opens the write in which the handler records how the call ended. */
RW_SPECIALISED int rw_mpi_note_return(const struct rw_mpi_invocation *invocation, int result)
{
    rw_thread_begin(invocation->thread);
    if (RW_UNLIKELY(result != 0))
        rw_mpi_note_failure(invocation->thread, result);
    return result;
}

/* Ends the open write, which has set the call and its state, makes the call, and notes its return. */
RW_SPECIALISED int rw_mpi_run(const struct rw_mpi_invocation *invocation)
{
    rw_thread_end(invocation->thread);
    return rw_mpi_note_return(invocation, rw_mpi_forward_inline(invocation));
}

/* The same, but a failure is left for rw_mpi_finish_failed. */
RW_SPECIALISED int rw_mpi_try(const struct rw_mpi_invocation *invocation)
{
    rw_thread_end(invocation->thread);
    int result = rw_mpi_forward_inline(invocation);
    rw_thread_begin(invocation->thread);
    return result;
}

/* As rw_mpi_run, for a call that needs to record nothing on its way in but itself. */
RW_SPECIALISED int rw_mpi_run_as(const struct rw_mpi_invocation *invocation,
                                 const struct rw_operation *operation, enum rw_thread_state state)
{
    rw_thread_begin(invocation->thread);
    rw_thread_set_call(invocation->thread, operation, state);
    return rw_mpi_run(invocation);
}

/* Adds the thread's first or second current operation to its recent ones. */
RW_SPECIALISED void rw_mpi_remember(const struct rw_mpi_invocation *invocation, size_t nth)
{
    struct rw_thread *thread = invocation->thread;
    rw_operation_store(&invocation->self->writer.recent[thread->recent_count++ % RW_RECENT_OPERATIONS],
                       rw_operation_load(&thread->operations[nth]));
}

/* Closes the write that rw_mpi_run opened, and hands its result on. */
RW_SPECIALISED int rw_mpi_finish(const struct rw_mpi_invocation *invocation, int result)
{
    rw_thread_complete(invocation->thread);
    RW_RELOAD();
    return rw_mpi_program_result(result);
}

#endif
