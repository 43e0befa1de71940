/* Starting, cancelling and freeing requests. */
#include "probe/mpi/receipts.h"
#include "probe/mpi/requests.h"

static bool is_send(const struct rw_operation *operation)
{
    return operation->kind == RW_OP_SEND || operation->kind == RW_OP_SYNCHRONOUS_SEND ||
           operation->kind == RW_OP_BUFFERED_SEND;
}

static rw_word handle_at(const struct rw_mpi_invocation *invocation, int index)
{
    rw_word requests = invocation->arguments[invocation->call->request];
    return requests ? rw_mpi_handle_at(requests, (size_t)index) : 0;
}

static void show(const struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    rw_writer_begin(invocation->writer);
    rw_writer_set_call(invocation->writer, &operation);
}

static void start_one(const struct rw_writer *writer, const struct rw_mpi_request *request)
{
    struct rw_operation *operation = &request->published->operation;
    if (is_send(operation))
        operation->sequence = rw_channel_count_send(writer, operation);
    if (operation->kind == RW_OP_PERSISTENT_COLLECTIVE && operation->tag < INT32_MAX)
        operation->tag++;
    rw_mpi_request_activate(writer, request);
}

int rw_mpi_start(struct rw_mpi_invocation *invocation)
{
    int count = invocation->call->count ? rw_mpi_int(invocation, invocation->call->count) : 1;
    int known = 0;
    show(invocation);
    for (int index = 0; index < count; index++) {
        const struct rw_mpi_request *request = rw_mpi_request_peek(handle_at(invocation, index));
        if (request) {
            start_one(invocation->writer, request);
            known++;
        }
    }

    int result = rw_mpi_run(invocation, RW_THREAD_LOCAL);
    /* Open MPI swaps the handle of a send that it still needs. Whatever is unknown now has gone uncounted, or
     * will. */
    for (int index = 0; index < count; index++)
        known += rw_mpi_request_peek(handle_at(invocation, index)) != NULL;
    if (known < 2 * (int64_t)count)
        rw_segment_note_gap(invocation->writer->segment, RW_GAP_UNTRACKED_CALL);
    return rw_mpi_finish(invocation, result);
}

/* Another thread may be waiting for the request, so it is marked and not held. */
int rw_mpi_cancel(struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_request *request = rw_mpi_request_peek(handle_at(invocation, 0));
    show(invocation);
    if (request && rw_mpi_request_is_active(request)) {
        request->published->state = RW_REQUEST_CANCELLED;
        if (is_send(&request->published->operation))
            rw_channel_doubt(invocation->writer, &request->published->operation);
    }
    return rw_mpi_finish(invocation, rw_mpi_run(invocation, RW_THREAD_LOCAL));
}

int rw_mpi_request_free(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_request *request = rw_mpi_request_hold(handle_at(invocation, 0));
    show(invocation);
    if (request)
        rw_mpi_request_abandon(invocation->writer, request);
    return rw_mpi_finish(invocation, rw_mpi_run(invocation, RW_THREAD_LOCAL));
}
