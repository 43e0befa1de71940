/*
 * Open requests, by handle. Any thread may complete any request, and the library may hand a handle out again
 * before the thread that completed it is back in the probe. So a thread holds an entry, hiding it from
 * searches, for as long as it is in a call that could complete it.
 */
#ifndef RW_PROBE_MPI_REQUESTS_H
#define RW_PROBE_MPI_REQUESTS_H

#include "probe/mpi/communicators.h"

struct rw_mpi_request {
    /* The handle, or a marker while the entry is free or held. */
    rw_word key;
    rw_word handle;
    /* Set where the status is needed to tell the channel. */
    struct rw_mpi_comm *wildcard_comm;
    struct rw_request *published;
    bool persists;
};

/* From here on, holding an entry takes an atomic exchange. */
void rw_mpi_requests_expect_threads(void);

/* Follows the request that the call has just returned. */
void rw_mpi_request_add(const struct rw_mpi_invocation *invocation, const struct rw_operation *operation,
                        struct rw_mpi_comm *wildcard_comm);

/* NULL if no entry has this handle, or if it is held already. */
struct rw_mpi_request *rw_mpi_request_hold(rw_word handle);
/* Also finds an entry that is held. */
struct rw_mpi_request *rw_mpi_request_peek(rw_word handle);
void rw_mpi_request_release(struct rw_mpi_request *request);
void rw_mpi_request_remove(struct rw_mpi_request *request);

/* Records that a held request was posted, by this thread, just now. */
void rw_mpi_request_activate(const struct rw_writer *writer, const struct rw_mpi_request *request);

/* Counts a held request as complete, and releases or removes it. `status` may be NULL. */
void rw_mpi_request_complete(const struct rw_writer *writer, struct rw_mpi_request *request,
                             const void *status);

/* Gives up a held request whose outcome will never be known. */
void rw_mpi_request_abandon(const struct rw_writer *writer, struct rw_mpi_request *request);

static inline bool rw_mpi_request_is_active(const struct rw_mpi_request *request)
{
    return request->published->state >= RW_REQUEST_ACTIVE;
}

static inline bool rw_mpi_request_needs_status(const struct rw_mpi_request *request)
{
    return request->wildcard_comm || request->published->state == RW_REQUEST_CANCELLED;
}

#endif
