/* Sends, receives and probes. A send is counted before the library sees it, and a receive after it completes.
 */
#include "probe/mpi/receipts.h"
#include "probe/mpi/requests.h"

/* The call's send or receive. One with MPI_PROC_NULL, or with arguments that the library will refuse, is
 * opaque. */
static struct rw_operation describe(const struct rw_mpi_invocation *invocation,
                                    const struct rw_mpi_comm *comm, struct rw_mpi_message message,
                                    enum rw_operation_kind kind)
{
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    if (!comm || !message.peer)
        return operation;
    bool may_be_wild = kind == RW_OP_RECEIVE || kind == RW_OP_PROBE;
    int rank = rw_mpi_int(invocation, message.peer);
    int tag = rw_mpi_int(invocation, message.tag);
    int32_t peer = may_be_wild && rank == rw_mpi_abi.any_source ? RW_ANY : rw_mpi_comm_peer(comm, rank);
    bool is_any_tag = may_be_wild && tag == rw_mpi_abi.any_tag;
    if (peer == RW_NONE || (tag < 0 && !is_any_tag))
        return operation;

    operation.kind = (uint8_t)kind;
    operation.comm = comm->id;
    operation.peer = peer;
    operation.tag = is_any_tag ? RW_ANY : tag;
    operation.bytes = rw_mpi_bytes(invocation, message);
    return operation;
}

static bool is_real(const struct rw_operation *operation)
{
    return operation->kind != RW_OP_OPAQUE;
}

/* Opens a write, and shows whichever halves the call has: the receive first. */
static void show(const struct rw_writer *writer, struct rw_operation *send,
                 const struct rw_operation *receive, bool starts)
{
    rw_writer_begin(writer);
    if (starts && is_real(send))
        send->sequence = rw_channel_count_send(writer, send);
    rw_writer_set_call(writer, is_real(receive) ? receive : send);
    if (is_real(receive) && is_real(send))
        writer->thread->operations[writer->thread->operation_count++] = *send;
}

/* Only the status tells where a wildcard's message came from, so one is needed even if the program wants
 * none. */
static const void *ensure_status(struct rw_mpi_invocation *invocation, const struct rw_operation *receive,
                                 struct rw_mpi_status *spare)
{
    rw_word *status = &invocation->arguments[invocation->call->status];
    if (!rw_mpi_is_wildcard(receive))
        return NULL;
    if (*status == rw_mpi_abi.status_ignore)
        *status = (rw_word)spare;
    return (const void *)*status;
}

int rw_mpi_transfer(struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_call *call = invocation->call;
    const struct rw_writer *writer = invocation->writer;
    const struct rw_mpi_comm *comm = rw_mpi_comm_of(invocation);
    struct rw_operation send = describe(invocation, comm, call->send, call->kind);
    struct rw_operation receive = describe(invocation, comm, call->receive, RW_OP_RECEIVE);
    struct rw_mpi_status spare;
    const void *status = ensure_status(invocation, &receive, &spare);

    show(writer, &send, &receive, true);
    int result = rw_mpi_run(invocation, RW_THREAD_BLOCKED);
    if (is_real(&send))
        rw_writer_remember(writer, &send);
    if (is_real(&receive) && result == 0) {
        rw_mpi_count_receipt(writer, &receive, comm, status);
        rw_writer_remember(writer, &receive);
    }
    return rw_mpi_finish(invocation, result);
}

/* A request with both halves is followed by its receive, which is the half that a proof can rest on. */
int rw_mpi_post(struct rw_mpi_invocation *invocation)
{
    const struct rw_mpi_call *call = invocation->call;
    struct rw_mpi_comm *comm = rw_mpi_comm_of(invocation);
    struct rw_operation send = describe(invocation, comm, call->send, call->kind);
    struct rw_operation receive = describe(invocation, comm, call->receive, RW_OP_RECEIVE);
    /* MPICH leaves the status of such a request unset. */
    bool can_trust_status = !call->send.peer;

    show(invocation->writer, &send, &receive, !rw_mpi_has(invocation, RW_CALL_PERSISTS));
    int result = rw_mpi_run(invocation, RW_THREAD_LOCAL);
    if (result == 0)
        rw_mpi_request_add(invocation, is_real(&receive) ? &receive : &send,
                           rw_mpi_is_wildcard(&receive) && can_trust_status ? comm : NULL);
    return rw_mpi_finish(invocation, result);
}

int rw_mpi_probe(struct rw_mpi_invocation *invocation)
{
    const struct rw_writer *writer = invocation->writer;
    const struct rw_mpi_comm *comm = rw_mpi_comm_of(invocation);
    bool takes_message = !rw_mpi_has(invocation, RW_CALL_PEEKS);
    struct rw_operation probe = describe(invocation, comm, invocation->call->receive, RW_OP_PROBE);
    struct rw_mpi_status spare;
    const void *status = takes_message ? ensure_status(invocation, &probe, &spare) : NULL;

    int result;
    if (rw_mpi_has(invocation, RW_CALL_POLLS)) {
        rw_writer_set_call(writer, &probe);
        rw_writer_poll(writer);
        result = rw_mpi_forward(invocation);
        if (result == 0 && !rw_mpi_int_at(invocation, invocation->call->found))
            return result;
        rw_mpi_note_return(invocation, result);
    } else {
        result = rw_mpi_run_as(invocation, &probe, RW_THREAD_BLOCKED);
    }
    if (takes_message && is_real(&probe) && result == 0) {
        rw_mpi_count_receipt(writer, &probe, comm, status);
        rw_writer_remember(writer, &probe);
    }
    return rw_mpi_finish(invocation, result);
}

/* A proof takes a channel's messages to match in the order of their sends, which this hint lets a library
 * give up. */
int rw_mpi_set_hint(struct rw_mpi_invocation *invocation)
{
    int result = rw_mpi_forward(invocation);
    if (result == 0 && strcmp((const char *)invocation->arguments[2], "mpi_assert_allow_overtaking") == 0 &&
        strcmp((const char *)invocation->arguments[3], "false") != 0)
        rw_segment_note_gap(invocation->writer->segment, RW_GAP_UNTRACKED_CALL);
    return result;
}
