/* The wait and test families: one handler, told by the call's row which requests ended and where their
 * statuses are. */
#include "probe/mpi/requests.h"

#include <stdlib.h>

/* Calls on more requests than this allocate, which is small beside the cost of so many. */
enum {
    ON_STACK = 256
};

struct await {
    struct rw_mpi_invocation *invocation;
    int count;
    /* For each of the call's requests, its entry or NULL. */
    struct rw_mpi_request **held;
    int active;
    uint32_t unknown;
    bool needs_status;
};

static rw_word handle_at(const struct rw_mpi_invocation *invocation, int index)
{
    rw_word requests = invocation->arguments[invocation->call->request];
    if (rw_mpi_has(invocation, RW_CALL_REQUEST_BY_VALUE))
        return rw_mpi_handle(requests);
    return requests ? rw_mpi_handle_at(requests, (size_t)index) : rw_mpi_abi.request_null;
}

/* Holds the requests and shows the call. `version` is the one that the thread will have while it waits. */
static void hold_requests(struct await *await, uint64_t version)
{
    const struct rw_writer *writer = await->invocation->writer;
    struct rw_operation shown = rw_mpi_operation(await->invocation, RW_OP_REQUESTS);
    const struct rw_operation *last = NULL;
    for (int index = 0; index < await->count; index++) {
        rw_word handle = handle_at(await->invocation, index);
        struct rw_mpi_request *request =
            handle == rw_mpi_abi.request_null ? NULL : rw_mpi_request_hold(handle);
        await->held[index] = request;
        if (!request) {
            await->unknown += handle != rw_mpi_abi.request_null && !rw_mpi_request_peek(handle);
        } else if (rw_mpi_request_is_active(request)) {
            request->published->awaited_by = writer->slot;
            request->published->awaited_version = version;
            await->needs_status |= rw_mpi_request_needs_status(request);
            await->active++;
            last = &request->published->operation;
        }
    }

    if (last && await->active == 1 && await->unknown == 0) {
        shown.peer = last->peer;
        shown.tag = last->kind == RW_OP_PERSISTENT_COLLECTIVE ? RW_NONE : last->tag;
        shown.bytes = last->bytes;
    }
    rw_writer_set_call(writer, &shown);
    writer->thread->until_any = await->invocation->call->indices != 0;
    writer->thread->unknown_requests = await->unknown;
}

/* How many requests the call reports as complete. "None were active" is a negative count or index. */
static int count_done(const struct await *await)
{
    const struct rw_mpi_invocation *invocation = await->invocation;
    const struct rw_mpi_call *call = invocation->call;
    if (call->found && !rw_mpi_int_at(invocation, call->found))
        return 0;
    if (call->done_count)
        return rw_mpi_int_at(invocation, call->done_count);
    return call->indices ? rw_mpi_int_at(invocation, call->indices) >= 0 : await->count;
}

/* Statuses come in the order in which the requests are reported. */
static void complete_requests(const struct await *await, int done)
{
    const struct rw_mpi_invocation *invocation = await->invocation;
    const int *indices =
        invocation->call->indices ? (const int *)invocation->arguments[invocation->call->indices] : NULL;
    rw_word statuses = invocation->arguments[invocation->call->status];
    for (int nth = 0; nth < done && nth < await->count; nth++) {
        int index = indices ? indices[nth] : nth;
        if (index < 0 || index >= await->count || !await->held[index])
            continue;
        rw_word status =
            statuses == rw_mpi_abi.status_ignore ? 0 : statuses + (size_t)nth * rw_mpi_abi.status_bytes;
        rw_mpi_request_complete(invocation->writer, await->held[index], (const void *)status);
        await->held[index] = NULL;
    }
}

static void let_go(const struct await *await, int result)
{
    for (int index = 0; index < await->count; index++) {
        if (await->held[index] && result == 0)
            rw_mpi_request_release(await->held[index]);
        else if (await->held[index])
            rw_mpi_request_abandon(await->invocation->writer, await->held[index]);
    }
}

static int run(struct await *await, struct rw_mpi_status *spare_statuses)
{
    struct rw_mpi_invocation *invocation = await->invocation;
    const struct rw_writer *writer = invocation->writer;
    bool polls = rw_mpi_has(invocation, RW_CALL_POLLS);
    if (!polls)
        rw_writer_begin(writer);
    hold_requests(await, writer->thread->version + !polls);
    rw_word *statuses = &invocation->arguments[invocation->call->status];
    if (await->needs_status && *statuses == rw_mpi_abi.status_ignore)
        *statuses = (rw_word)spare_statuses;
    if (polls)
        rw_writer_poll(writer);
    else
        rw_writer_commit(writer, RW_THREAD_BLOCKED);

    int result = rw_mpi_forward(invocation);
    int done = result == 0 ? count_done(await) : 0;
    if (polls && result == 0 && (done <= 0 || (await->active == 0 && await->unknown == 0))) {
        let_go(await, result);
        return result;
    }
    rw_mpi_note_return(invocation, result);
    if (!rw_mpi_has(invocation, RW_CALL_PEEKS))
        complete_requests(await, done);
    let_go(await, result);
    return rw_mpi_finish(invocation, result);
}

static int run_on_heap(struct await *await)
{
    await->held = calloc((size_t)await->count, sizeof(struct rw_mpi_request *));
    struct rw_mpi_status *statuses = calloc((size_t)await->count, sizeof *statuses);
    int result;
    if (await->held && statuses) {
        result = run(await, statuses);
    } else {
        rw_segment_note_gap(await->invocation->writer->segment, RW_GAP_UNTRACKED_CALL);
        result = rw_mpi_opaque(await->invocation);
    }
    free(statuses);
    free(await->held);
    return result;
}

int rw_mpi_await(struct rw_mpi_invocation *invocation)
{
    int count = invocation->call->count ? rw_mpi_int(invocation, invocation->call->count) : 1;
    struct await await = {.invocation = invocation, .count = count > 0 ? count : 0};
    if (count > ON_STACK)
        return run_on_heap(&await);
    /* Programs poll one request by the million, and this copy of the code has no loops. */
    if (count == 1) {
        struct rw_mpi_request *request;
        struct rw_mpi_status status;
        return run(&(struct await){.invocation = invocation, .count = 1, .held = &request}, &status);
    }

    /* Sized to the call, since user-level threads have small stacks. */
    struct rw_mpi_request *held[await.count + 1];
    struct rw_mpi_status statuses[await.count + 1];
    await.held = held;
    return run(&await, statuses);
}
