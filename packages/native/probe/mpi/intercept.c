#include "probe/mpi/intercept.h"

#include "probe/symbols.h"

#include <limits.h>

bool rw_mpi_is_watching;
RW_PER_THREAD void *rw_mpi_fortran_site;
RW_PER_THREAD struct rw_mpi_outer rw_mpi_outer;

/* Only for calls whose large form differs in nothing but scalar counts, and only while those fit an int. */
static bool can_narrow(const struct rw_mpi_call *call, const rw_word *arguments)
{
    bool has_count_arrays = call->handler == rw_mpi_collective && strchr(call->name, 'v');
    return !has_count_arrays && (call->send.count || call->receive.count) &&
           (!call->send.count || arguments[call->send.count] <= INT_MAX) &&
           (!call->receive.count || arguments[call->receive.count] <= INT_MAX);
}

/* A program that tests weakly for a large-count function finds the probe's, even where the library has none.
 */
__attribute__((cold)) static void *look_up(struct rw_mpi_entry *entry, const rw_word *arguments)
{
    void *function = rw_symbol_next(entry->symbol);
    __atomic_store_n(&entry->function, function, __ATOMIC_RELAXED);
    if (!function && entry->has_large_counts && can_narrow(entry->call, arguments))
        function = rw_symbol_next(entry->call->name);
    if (!function)
        rw_symbol_missing(entry->symbol);
    return function;
}

static int record(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_outer enclosing = rw_mpi_outer;
    rw_mpi_outer = rw_mpi_outer_of(invocation);
    int result = invocation->call->handler(invocation);
    rw_mpi_outer = enclosing;
    return result;
}

/* Afterwards the thread is back in the enclosing call, but only as far as anyone can tell: it may be in the
 * callback. */
static int record_from_callback(struct rw_mpi_invocation *invocation)
{
    const struct rw_writer *writer = invocation->writer;
    struct rw_operation enclosing = writer->thread->operations[0];
    enum rw_thread_state state =
        rw_mpi_outer.call->id == RW_MPI_Finalize ? RW_THREAD_OUTSIDE : RW_THREAD_BLOCKED;
    int result = record(invocation);
    rw_writer_begin(writer);
    rw_writer_set_call(writer, &enclosing);
    rw_writer_commit(writer, state);
    return result;
}

/* MPI_Send reaches PMPI_Send through bindings and profiling tools, and libraries build calls from PMPI_
 * calls. */
static int intercept_nested(const struct rw_mpi_entry *entry, struct rw_mpi_invocation *invocation)
{
    bool is_profiling_name = entry->symbol[0] == 'P';
    bool is_same_call = is_profiling_name && invocation->call == rw_mpi_outer.call &&
                        rw_mpi_outer_of(invocation).first_argument == rw_mpi_outer.first_argument;
    if ((rw_mpi_outer.call->flags & RW_CALL_RUNS_CALLBACKS) && !is_same_call)
        return record_from_callback(invocation);
    if (!is_profiling_name && !(rw_mpi_outer.call->flags & RW_CALL_HIDES_CALLS))
        rw_segment_note_gap(invocation->writer->segment, RW_GAP_UNTRACKED_CALL);
    return rw_mpi_forward(invocation);
}

int rw_mpi_intercept(struct rw_mpi_entry *entry, rw_word *arguments, void *return_address)
{
    void *function = __atomic_load_n(&entry->function, __ATOMIC_RELAXED);
    struct rw_mpi_invocation invocation = {
        .call = entry->call,
        .arguments = arguments,
        .function = function ? function : look_up(entry, arguments),
        .has_large_counts = entry->has_large_counts,
        .site = (uintptr_t)(rw_mpi_fortran_site ? rw_mpi_fortran_site : return_address),
    };
    rw_mpi_fortran_site = NULL;

    if (rw_mpi_is_watching || (rw_mpi_has(&invocation, RW_CALL_STARTS) && rw_process_attach()))
        invocation.writer = rw_thread_current();
    if (!invocation.writer)
        return rw_mpi_forward(&invocation);
    return rw_mpi_outer.call ? intercept_nested(entry, &invocation) : record(&invocation);
}

void rw_mpi_abandon_call(int code)
{
    const struct rw_writer *writer = rw_thread_current();
    if (!writer)
        return;
    rw_writer_begin(writer);
    if (rw_mpi_outer.call)
        rw_mpi_note_failure(writer, code);
    else
        rw_segment_note_gap(writer->segment, RW_GAP_CALL_FAILED);
    rw_writer_commit(writer, RW_THREAD_OUTSIDE);
    rw_mpi_outer.call = NULL;
}
