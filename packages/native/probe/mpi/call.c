#include "probe/mpi/call.h"

/* Sizes from here up are nonsense that the library will refuse, and that JavaScript could not hold. */
#define MAX_BYTES (INT64_C(1) << 53)

const struct rw_mpi_call rw_mpi_calls[RW_MPI_CALL_COUNT] = {
#define C_CALL(Name, argument_count, function, ...) \
    {.handler = (function),                         \
     .name = "MPI_" #Name,                          \
     .id = RW_MPI_##Name,                           \
     .arity = (argument_count),                     \
     __VA_ARGS__},
#define LARGE(...)
#define EXTENSION(...)
#define FORTRAN(...)
#include "probe/mpi/calls.def"
};

int rw_mpi_forward(const struct rw_mpi_invocation *invocation)
{
#define STORED(position) invocation->arguments[position]
#define FORWARD(count) ((int (*)(RW_LIST(count, RW_WORD)))invocation->function)(RW_LIST(count, STORED))
#define CASE(count) \
    case count:     \
        return FORWARD(count)

    switch (invocation->call->arity) {
        CASE(2);
        CASE(3);
        CASE(4);
        CASE(5);
        CASE(6);
        CASE(7);
        CASE(8);
        CASE(9);
        CASE(10);
        CASE(11);
        CASE(12);
        CASE(13);
    default:
        return FORWARD(1);
    }
}

int64_t rw_mpi_bytes(const struct rw_mpi_invocation *invocation, struct rw_mpi_message message)
{
    if (!message.count)
        return RW_NONE;
    rw_word word = invocation->arguments[message.count];
    int64_t count = invocation->has_large_counts ? (int64_t)word : (int)word;
    rw_word type = rw_mpi_handle(invocation->arguments[message.type]);
    int64_t size = 0;
    int64_t bytes = 0;
    if (count == 0)
        return 0;
    /* Asking about a null datatype would raise the error in a call that the program never made. */
    if (count < 0 || type == 0 || type == rw_mpi_abi.datatype_null ||
        rw_mpi_abi.library.type_size(type, &size) != 0)
        return RW_NONE;
    return size < 0 || __builtin_mul_overflow(count, size, &bytes) || bytes >= MAX_BYTES ? RW_NONE : bytes;
}

int rw_mpi_opaque(struct rw_mpi_invocation *invocation)
{
    struct rw_operation operation = rw_mpi_operation(invocation, RW_OP_OPAQUE);
    operation.bytes = rw_mpi_bytes(invocation, invocation->call->receive);
    if (rw_mpi_has(invocation, RW_CALL_UNTRACKED))
        rw_segment_note_gap(invocation->writer->segment, RW_GAP_UNTRACKED_CALL);
    if (rw_mpi_has(invocation, RW_CALL_CONNECTS))
        rw_segment_note_gap(invocation->writer->segment, RW_GAP_DYNAMIC_PROCESSES);

    int result = rw_mpi_run_as(invocation, &operation, RW_THREAD_BLOCKED);
    rw_writer_remember(invocation->writer, &operation);
    return rw_mpi_finish(invocation, result);
}
