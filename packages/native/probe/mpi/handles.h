/* The datatypes and groups that are known to be valid, and so can be asked about without raising an error. */
#ifndef RW_PROBE_MPI_HANDLES_H
#define RW_PROBE_MPI_HANDLES_H

#include "probe/mpi/call.h"
#include "telemetry/hash.h"

enum {
    RW_MPI_HANDLE_COUNT = 8192
};

RW_INTERNAL struct rw_mpi_known_handle rw_mpi_types[RW_MPI_HANDLE_COUNT];

void rw_mpi_add_predefined_types(void);

/* The message's size. RW_NONE for a datatype that is not known, or a count that the library will refuse. */
int64_t rw_mpi_measure(rw_word type, int64_t count);

bool rw_mpi_is_group(rw_word handle);

/* Where the message's datatype lies unless another was there first. */
RW_SPECIALISED const struct rw_mpi_known_handle *rw_mpi_type_home(const struct rw_mpi_invocation *invocation,
                                                                  struct rw_mpi_message message)
{
    return &rw_mpi_types[rw_hash_index32((uint32_t)invocation->arguments[message.type], RW_MPI_HANDLE_COUNT)];
}

RW_SPECIALISED int64_t rw_mpi_bytes(const struct rw_mpi_invocation *invocation, enum rw_mpi_half half)
{
    struct rw_mpi_message message = rw_mpi_message_of(invocation, half);
    if (!message.count)
        return RW_NONE;
    rw_word word = invocation->arguments[message.count];
    int64_t count = invocation->has_large_counts ? (int64_t)word : (int)word;
    /* A product that is no size reads as unknown. */
    if (invocation->is_frequent)
        return (int64_t)((uint64_t)count * (uint64_t)invocation->found[half].type->value);
    return rw_mpi_measure(rw_mpi_handle_in(invocation, message.type), count);
}

#endif
