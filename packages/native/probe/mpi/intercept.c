#include "probe/mpi/intercept.h"

#include "probe/attach.h"
#include "probe/exit_reason.h"
#include "probe/mpi/call_table.h"
#include "probe/mpi/communicators.h"
#include "probe/mpi/hooks.h"
#include "probe/stubs.h"

enum {
    /* In a stub's data, above the call's number. */
    HAS_LARGE_COUNTS = 1 << 16
};

static int first_argument(const struct rw_mpi_invocation *invocation)
{
    return invocation->call->arity > 0 ? rw_mpi_int(invocation, 1) : 0;
}

static int record(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_thread *self = invocation->self;
    const struct rw_mpi_call *enclosing = self->outer;
    int enclosing_argument = self->outer_argument;
    self->outer = invocation->call;
    self->outer_argument = first_argument(invocation);
    int result = rw_mpi_handle_call(invocation);
    self->outer = enclosing;
    self->outer_argument = enclosing_argument;
    return result;
}

/* Afterwards the thread is back in the enclosing call, but only as far as anyone can tell: it may be in the
 * callback. No such call is one that a proof can rest on. */
static int record_from_callback(struct rw_mpi_invocation *invocation)
{
    struct rw_thread *thread = invocation->thread;
    struct rw_operation enclosing = thread->operations[0];
    enum rw_thread_state state = thread->shape.state;
    int result = record(invocation);
    rw_thread_begin(thread);
    rw_thread_set_call(thread, &enclosing, state);
    rw_thread_end(thread);
    return result;
}

struct search {
    uintptr_t address;
    struct rw_code_range *found;
};

/* Open MPI keeps parts of itself, such as its file layers, in libraries of their own. */
static bool match_component(const struct rw_object *object, void *context)
{
    const struct search *search = context;
    if (!rw_code_range_holds(object->range, search->address))
        return false;
    const char *name = basename(object->path);
    if (strncmp(name, "mca_", strlen("mca_")) == 0 || strncmp(name, "libmca_", strlen("libmca_")) == 0)
        *search->found = object->range;
    return true;
}

/* Where a function of the library ends by jumping to another, the return address is still the probe's. */
static bool is_from_library(const struct rw_mpi_invocation *invocation)
{
    struct rw_code_range *component = &invocation->self->component;
    if (rw_code_range_holds(rw_mpi_abi.code, invocation->site) || rw_is_probe_code(invocation->site))
        return true;
    if (rw_mpi_abi.family == RW_MPI_OPEN_MPI && !rw_code_range_holds(*component, invocation->site))
        rw_objects_visit(match_component, &(struct search){invocation->site, component});
    return rw_code_range_holds(*component, invocation->site);
}

static bool is_message(const struct rw_mpi_call *call)
{
    return call->send.peer || call->receive.peer;
}

/*
 * A callback that ends by calling MPI seems to be the library. The library itself sends no message of its own
 * on a communicator of the program's, unless that is what it was called for.
 */
static bool is_library_at_work(const struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_call *outer = invocation->self->outer;
    return is_from_library(invocation) &&
           !(outer && !is_message(outer) && is_message(invocation->call) &&
             rw_mpi_comm_find(rw_mpi_handle_in(invocation, invocation->call->comm)));
}

/* Libraries build calls from other calls. Any other call inside one comes from a callback or a signal
 * handler. */
static int intercept_nested(struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_thread *self = invocation->self;
    bool is_same_call = invocation->call == self->outer &&
                        first_argument(invocation) == self->outer_argument && is_from_library(invocation);
    if (is_same_call)
        return rw_mpi_forward(invocation);
    if (self->outer && self->outer->flags & RW_CALL_RUNS_CALLBACKS)
        return record_from_callback(invocation);
    if (invocation->call->id == RW_MPI_Abort)
        rw_exit_reason_record(RW_EXIT_REASON_ABORT, rw_mpi_int(invocation, 2));
    if (rw_mpi_is_watching && !is_library_at_work(invocation))
        rw_mpi_forbid_proofs(RW_CAUSE_NESTED_CALL);
    return rw_mpi_forward(invocation);
}

static rw_word intercept(const struct rw_stub *stub, const struct rw_frame *frame)
{
    rw_word arguments[RW_MAX_ARITY + 1];
    struct rw_mpi_invocation invocation = {
        .call = &rw_mpi_calls[stub->data % HAS_LARGE_COUNTS],
        .arguments = arguments,
        .function = &stub->function,
        .site = frame->return_address,
        .handle_bytes = (uint8_t)rw_mpi_abi.handle_bytes,
        .has_large_counts = stub->data & HAS_LARGE_COUNTS,
    };
    memcpy(arguments + 1, frame->registers, sizeof frame->registers);
    for (size_t position = RW_REGISTER_ARGUMENTS + 1; position <= invocation.call->arity; position++)
        arguments[position] = rw_frame_argument(frame, position);
    if (rw_mpi_has(&invocation, RW_CALL_IS_LOCAL))
        return (rw_word)rw_mpi_handle_call(&invocation);

    if (rw_this_thread.outer_site)
        invocation.site = rw_this_thread.outer_site;
    rw_this_thread.outer_site = 0;
    if (rw_mpi_is_watching || (rw_mpi_has(&invocation, RW_CALL_STARTS) && rw_process_attach()))
        invocation.self = rw_this_thread.mpi ? rw_this_thread.mpi : rw_mpi_thread_current();
    if (!invocation.self)
        return (rw_word)rw_mpi_forward(&invocation);
    invocation.thread = invocation.self->writer.thread;
    bool is_nested = invocation.self->outer || rw_thread_is_inside(invocation.thread);
    return (rw_word)(is_nested ? intercept_nested(&invocation) : record(&invocation));
}

void *rw_mpi_intercepting_stub(void *function, struct rw_mpi_name name)
{
    return rw_stub_to_handler(function, intercept, name.call | (name.is_large ? HAS_LARGE_COUNTS : 0));
}
