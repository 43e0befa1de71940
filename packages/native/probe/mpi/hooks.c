#include "probe/mpi/hooks.h"

#include "probe/mpi/handlers.h"
#include "probe/mpi/requests.h"
#include "probe/mpi/targets.h"
#include "probe/stubs.h"

static bool has_comm_attributes;
static bool has_type_attributes;
static bool has_error_handlers;

/* Only the call that has just set it may follow it: an error handler can jump past the others. */
static RW_PER_THREAD const struct rw_mpi_invocation *next_guarded;
static RW_PER_THREAD bool has_handled_error;

int rw_mpi_note_attributes(struct rw_mpi_invocation *invocation)
{
    bool *flag = invocation->call->id == RW_MPI_Type_set_attr ? &has_type_attributes : &has_comm_attributes;
    __atomic_store_n(flag, true, __ATOMIC_RELAXED);
    return rw_mpi_forward(invocation);
}

/* Open MPI deletes a communicator's attributes at once. */
void rw_mpi_note_comm_freed(uint64_t comm)
{
    if (__atomic_load_n(&has_comm_attributes, __ATOMIC_RELAXED) && rw_mpi_abi.family != RW_MPI_OPEN_MPI &&
        rw_mpi_may_have_open_operation(comm))
        rw_mpi_forbid_proofs(RW_CAUSE_LATE_CALLBACK);
}

void rw_mpi_note_type_freed(void)
{
    if (__atomic_load_n(&has_type_attributes, __ATOMIC_RELAXED) && rw_mpi_may_have_open_operation(0))
        rw_mpi_forbid_proofs(RW_CAUSE_LATE_CALLBACK);
}

/* A proof takes a channel's messages to match in the order of their sends, which this hint lets a library
 * give up. */
int rw_mpi_set_hint(struct rw_mpi_invocation *invocation)
{
    int result = rw_mpi_forward(invocation);
    if (result == 0 && strstr((const char *)invocation->arguments[2], "mpi_assert_allow_overtaking") &&
        strcmp((const char *)invocation->arguments[3], "false") != 0)
        rw_mpi_forbid_proofs(RW_CAUSE_OVERTAKING);
    return result;
}

/* An error handler may throw or jump out of a call, which would leave its thread looking blocked for ever. */
static void abandon_call(int code)
{
    struct rw_mpi_thread *self = rw_mpi_thread_current();
    if (!self)
        return;
    struct rw_thread *thread = self->writer.thread;
    rw_thread_begin(thread);
    if (rw_thread_is_inside(thread))
        rw_mpi_note_failure(thread, code);
    else
        rw_segment_note_gap(self->writer.segment, RW_GAP_CALL_FAILED);
    rw_thread_commit(thread, RW_THREAD_OUTSIDE);
    self->outer = NULL;
}

/* It gets the object and the code. Libraries pass up to two more arguments than the standard names. */
static rw_word run_error_handler(const struct rw_stub *stub, const struct rw_frame *frame)
{
    abandon_call(*(const int *)rw_frame_argument(frame, 2));
    rw_word result = rw_frame_forward(frame, stub->function, 4);
    has_handled_error = true;
    return result;
}

static int reveal_error(int result)
{
    bool is_hidden = result == 0 && has_handled_error;
    has_handled_error = false;
    return is_hidden ? RW_HANDLED_ERROR : result;
}

/* Both stand in for the library's function: on the general path, and for a frequent call. */
static int call_guarded(void)
{
    has_handled_error = false;
    return reveal_error(rw_mpi_forward(next_guarded));
}

static rw_word call_frequent_guarded(const struct rw_stub *stub, const struct rw_frame *frame)
{
    has_handled_error = false;
    return (rw_word)reveal_error((int)rw_frame_forward(frame, stub->function, stub->data));
}

int rw_mpi_handle_call(struct rw_mpi_invocation *invocation)
{
    static void *const GUARDED = (void *)call_guarded;
    if (!__atomic_load_n(&has_error_handlers, __ATOMIC_RELAXED))
        return invocation->call->handler(invocation);
    const struct rw_mpi_invocation unguarded = *invocation;
    const struct rw_mpi_invocation *enclosing = next_guarded;
    next_guarded = &unguarded;
    invocation->function = &GUARDED;
    int result = invocation->call->handler(invocation);
    next_guarded = enclosing;
    return rw_mpi_program_result(result);
}

int rw_mpi_create_error_handler(struct rw_mpi_invocation *invocation)
{
    void *handler = (void *)invocation->arguments[1];
    /* One form of the call may be built from another. */
    void *stub =
        handler && !rw_is_stub(handler) ? rw_stub_to_handler(handler, run_error_handler, 0) : handler;
    if (rw_mpi_abi.family != RW_MPI_OPEN_MPI &&
        !__atomic_exchange_n(&has_error_handlers, true, __ATOMIC_RELAXED))
        rw_mpi_targets_guard(call_frequent_guarded);
    if (stub)
        invocation->arguments[1] = (rw_word)stub;
    else if (handler)
        rw_mpi_forbid_proofs(RW_CAUSE_ERROR_HANDLERS);
    return rw_mpi_forward(invocation);
}
