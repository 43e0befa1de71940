/* Starting, cancelling and freeing requests. */
#include "probe/mpi/handlers.h"
#include "probe/mpi/requests.h"

static size_t peek(const struct rw_mpi_invocation *invocation, int index)
{
    rw_word requests = invocation->arguments[invocation->call->request];
    rw_word handle = requests ? rw_mpi_handle_at(requests, (size_t)index, invocation->handle_bytes) : 0;
    return rw_mpi_request_peek(invocation->self->writer.segment, handle);
}

static void show(const struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    rw_thread_begin(invocation->thread);
    rw_thread_set_call(invocation->thread, &operation, RW_THREAD_LOCAL);
}

int rw_mpi_start(struct rw_mpi_invocation *invocation)
{
    int count = invocation->call->count ? rw_mpi_int(invocation, invocation->call->count) : 1;
    show(invocation);
    for (int index = 0; index < count; index++) {
        size_t entry = peek(invocation, index);
        if (entry < RW_NO_REQUEST)
            rw_mpi_request_restart(invocation->self, entry);
        else if (entry == RW_UNKNOWN_REQUEST)
            rw_mpi_forbid_proofs(RW_CAUSE_UNKNOWN_REQUEST);
    }

    int result = rw_mpi_run(invocation);
    /* Open MPI swaps the handle of a send that it still needs, whose later starts would go uncounted. */
    for (int index = 0; index < count; index++) {
        if (peek(invocation, index) == RW_UNKNOWN_REQUEST)
            rw_mpi_forbid_proofs(RW_CAUSE_UNKNOWN_REQUEST);
    }
    return rw_mpi_finish(invocation, result);
}

/* Another thread may be waiting for the request, so it is marked and not held. */
int rw_mpi_cancel(struct rw_mpi_invocation *invocation)
{
    size_t entry = peek(invocation, 0);
    show(invocation);
    if (entry < RW_NO_REQUEST)
        rw_mpi_request_cancel(invocation->self, entry);
    return rw_mpi_finish(invocation, rw_mpi_run(invocation));
}

int rw_mpi_request_free(struct rw_mpi_invocation *invocation)
{
    rw_word handle = rw_mpi_handle_behind(invocation, invocation->call->request);
    show(invocation);
    rw_mpi_request_abandon(invocation->self, rw_mpi_request_hold(invocation->self->writer.segment, handle));
    return rw_mpi_finish(invocation, rw_mpi_run(invocation));
}
