#include "probe/mpi/counts.h"

#include "probe/mpi/handles.h"

enum {
    /* A call's cost must not grow with the job, so the counts of a larger communicator are not read. */
    MAX_COUNTS_READ = 256
};

/* What this rank sends, or receives: by an array of counts, or else one amount for one member or for all. */
struct side {
    rw_word counts;
    /* Of an element where there is an array. Negative if unknown. */
    int64_t bytes;
    int32_t only_member;
};

static int64_t count_at(const struct rw_mpi_invocation *invocation, rw_word counts, int32_t member)
{
    return invocation->has_large_counts ? ((const int64_t *)counts)[member] : ((const int *)counts)[member];
}

static uint64_t bytes_for(const struct rw_mpi_invocation *invocation, struct side side, int32_t member)
{
    if (side.counts)
        return (uint64_t)count_at(invocation, side.counts, member) * (uint64_t)side.bytes;
    return side.only_member == RW_ANY || side.only_member == member ? (uint64_t)side.bytes : 0;
}

static struct side array_side(const struct rw_mpi_invocation *invocation, struct rw_mpi_counts counts)
{
    rw_word array = invocation->arguments[counts.array];
    return (struct side){
        array, array ? rw_mpi_measure(rw_mpi_handle_in(invocation, counts.type), 1) : RW_NONE, RW_NONE};
}

/* MPI_IN_PLACE is 1 or -1, by the ABI. The arguments for sending then mean nothing. */
static struct side sent_to_all(const struct rw_mpi_invocation *invocation, struct side received,
                               int32_t index)
{
    const struct rw_mpi_call *call = invocation->call;
    if (invocation->arguments[1] == 1 || invocation->arguments[1] == (rw_word)-1)
        return call->sends.array ? received
                                 : (struct side){0, (int64_t)bytes_for(invocation, received, index), RW_ANY};
    if (call->sends.array)
        return array_side(invocation, call->sends);
    int64_t count =
        invocation->has_large_counts ? (int64_t)invocation->arguments[2] : rw_mpi_int(invocation, 2);
    return (struct side){0, rw_mpi_measure(rw_mpi_handle_in(invocation, 3), count), RW_ANY};
}

static void publish_sums(const struct rw_mpi_invocation *invocation, const struct rw_mpi_comm *comm,
                         struct side sent, struct side received)
{
    struct rw_segment *segment = invocation->self->writer.segment;
    struct rw_count_sums sums = {.comm = comm->id, .sequence = comm->sequence};
    for (int32_t member = 0; member < comm->size; member++) {
        if (member == comm->index)
            continue;
        uint64_t out = bytes_for(invocation, sent, member);
        uint64_t in = bytes_for(invocation, received, member);
        sums.balance += out - in;
        sums.weighted += out * rw_pair_weight(comm->index, member) - in * rw_pair_weight(member, comm->index);
    }
    uint64_t number = __atomic_fetch_add(&segment->header.count_sums_count, 1, __ATOMIC_RELAXED);
    segment->count_sums[number % RW_COUNT_SUMS] = sums;
}

static bool receives_from_all(const struct rw_mpi_invocation *invocation, const struct rw_mpi_comm *comm,
                              struct side received)
{
    bool does = received.counts && received.bytes > 0;
    for (int32_t member = 0; does && member < comm->size; member++)
        does = member == comm->index || count_at(invocation, received.counts, member) > 0;
    return does;
}

void rw_mpi_read_counts(const struct rw_mpi_invocation *invocation, const struct rw_mpi_comm *comm,
                        struct rw_operation *operation)
{
    const struct rw_mpi_call *call = invocation->call;
    int32_t root = call->root ? rw_mpi_int(invocation, call->root) : comm->index;
    struct side sent = {0, 0, RW_NONE};
    struct side received = sent;
    if (root != comm->index)
        *(call->flow == RW_FLOW_TO_ROOT ? &sent : &received) = (struct side){0, operation->bytes, root};
    else if (call->receives.array)
        received = array_side(invocation, call->receives);
    else
        sent = array_side(invocation, call->sends);

    if (call->flow == RW_FLOW_REDUCED_SHARE && received.counts && received.bytes > 0 &&
        count_at(invocation, received.counts, comm->index) > 0)
        operation->needs = RW_NEEDS_ALL;
    if (call->flow == RW_FLOW_REDUCED_SHARE || comm->size > MAX_COUNTS_READ || received.bytes < 0)
        return;
    if (receives_from_all(invocation, comm, received))
        operation->needs = RW_NEEDS_ALL;
    if (call->flow == RW_FLOW_ALL_TO_ALL)
        sent = sent_to_all(invocation, received, comm->index);
    if (sent.bytes >= 0)
        publish_sums(invocation, comm, sent, received);
}
