/* Counts a completed receive on the channel that it really came from. */
#ifndef RW_PROBE_MPI_RECEIPTS_H
#define RW_PROBE_MPI_RECEIPTS_H

#include "probe/mpi/communicators.h"
#include "telemetry/channels.h"

static inline bool rw_mpi_is_wildcard(const struct rw_operation *operation)
{
    return operation->peer == RW_ANY || operation->tag == RW_ANY;
}

/* Replaces the wildcards in `receive` from the status. Without the means to, it marks the channels as
 * uncertain. */
static inline void rw_mpi_count_receipt(const struct rw_writer *writer, struct rw_operation *receive,
                                        const struct rw_mpi_comm *comm, const void *status)
{
    if (status && comm && rw_mpi_is_wildcard(receive)) {
        int32_t source_and_tag[2];
        memcpy(source_and_tag, (const char *)status + rw_mpi_abi.source_offset, sizeof source_and_tag);
        int32_t source = rw_mpi_comm_peer(comm, source_and_tag[0]);
        if (source != RW_NONE && source_and_tag[1] >= 0) {
            receive->peer = source;
            receive->tag = source_and_tag[1];
        }
    }
    if (rw_mpi_is_wildcard(receive))
        rw_channel_doubt(writer, receive);
    else
        rw_channel_count_receive(writer, receive);
}

#endif
