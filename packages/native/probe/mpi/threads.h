/* What the probe keeps for each thread that calls MPI, in its own memory. */
#ifndef RW_PROBE_MPI_THREADS_H
#define RW_PROBE_MPI_THREADS_H

#include "probe/mpi/abi.h"
#include "probe/thread.h"

enum {
    RW_MPI_ROUTE_COUNT = 1024
};

/* An entry in the tables of handles.h. */
struct rw_mpi_known_handle {
    rw_word handle;
    /* A datatype's size, or how many references the program holds to a group. */
    int64_t value;
};

/* What a call's communicator, rank and tag stand for. routes.h finds them. */
struct rw_mpi_route {
    /* As the program gave them. The handle is 0 while the entry is empty. */
    _Alignas(64) rw_word handle;
    int32_t rank;
    int32_t given_tag;
    /* As an operation starts. */
    struct rw_mpi_address {
        uint64_t comm;
        int32_t peer;
        int32_t tag;
    } address;
    /* Never NULL: the thread's spare one where there is nothing to count. */
    struct rw_channel *channel;
    uint64_t *send_site;
    /* The entry in which its last message's datatype was found. Never NULL. */
    const struct rw_mpi_known_handle *type;
    /* The entry among the thread's probes that it last had. Another route may have taken it since. */
    uint32_t probe;
};

/* It stays with its slot, and is never freed. */
struct rw_mpi_thread {
    struct rw_mpi_route routes[RW_MPI_ROUTE_COUNT];
    struct rw_mpi_route uncached;
    struct rw_mpi_route no_route;
    struct rw_writer writer;

    /* For the wait or test in progress: each request's entry, and statuses where the program gives none. */
    uint16_t *entries;
    struct rw_mpi_status *statuses;
    struct rw_mpi_room *newest_room;
    /* Where the library puts the status of a call's only request. */
    const void *status;

    /* How many requests the two arrays hold. */
    uint32_t room;

    /* The first argument of the call that the thread is in, and that call, unless that came through
     * frequent.c. */
    int outer_argument;
    const struct rw_mpi_call *outer;
    /* The last part of the library, other than its main one, that made an MPI call of its own. */
    struct rw_code_range component;

    struct rw_operation spare_ring[RW_RECENT_OPERATIONS];
    struct rw_channel spare_channel;
    uint64_t spare_site;
    struct rw_mpi_status spare_status;
    /* The route of the last probe, if that was an MPI_Iprobe through frequent.c, and otherwise `no_route`. */
    struct rw_mpi_route *polled;
    /* Its table of probes, the entry of the last one, and how many entries it has given out. */
    struct rw_probe *probes;
    struct rw_probe *last_probe;
    uint32_t probe_count;
    struct rw_probe spare_probes[RW_PROBES];
};

/* True from the return of MPI_Init or MPI_Session_init, until MPI_Finalize is past the program's callbacks.
 */
RW_INTERNAL bool rw_mpi_is_watching;

/* Threads may be in MPI at once, so what they share takes atomic steps. */
RW_INTERNAL bool rw_mpi_has_threads;

/* Gives the thread a slot at its first call. NULL where the process is not watched, or has no slot left. */
struct rw_mpi_thread *rw_mpi_thread_current(void);

/* NULL for a slot that no thread has had. */
struct rw_mpi_thread *rw_mpi_thread_at(uint32_t slot);

/* Makes room for a wait on this many requests. */
bool rw_mpi_thread_reserve(struct rw_mpi_thread *self, uint32_t count);

/* From now on nothing is proven of this rank. `cause` is a call or an rw_mpi_cause. */
static inline void rw_mpi_forbid_proofs(int cause)
{
    if (rw_process_segment)
        rw_segment_note_untracked(rw_process_segment, (uint16_t)cause);
}

#endif
