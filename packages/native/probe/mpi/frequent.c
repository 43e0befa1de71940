/*
 * Each entry point is a copy of its call's handler, in which the compiler knows the row and the size of a
 * handle. It first makes sure that every look-up hits at once, so that the copy has no search and no call but
 * the library's.
 */
#include "probe/mpi/frequent.h"

#include "probe/mpi/await.h"
#include "probe/mpi/collectives.h"
#include "probe/mpi/point_to_point.h"

static const struct rw_mpi_call ROWS[RW_MPI_CALL_COUNT] = {
#define CALL RW_MPI_ROW
#include "probe/mpi/calls.def"
};

static struct target {
    void *function;
    void *general;
} targets[RW_MPI_CALL_COUNT];

RW_SPECIALISED bool are_types_at_home(const struct rw_mpi_invocation *invocation)
{
    return rw_mpi_is_type_at_home(invocation, invocation->call->send) &&
           rw_mpi_is_type_at_home(invocation, invocation->call->receive);
}

RW_SPECIALISED bool is_message_ready(const struct rw_mpi_invocation *invocation)
{
    return rw_mpi_is_route_at_home(invocation, invocation->call->send) &&
           rw_mpi_is_route_at_home(invocation, invocation->call->receive) && are_types_at_home(invocation);
}

/* Every ABI's wildcards and MPI_PROC_NULL are negative. */
RW_SPECIALISED bool is_exact_ready(const struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_message receive = invocation->call->receive;
    return rw_mpi_is_exact(rw_mpi_int(invocation, receive.peer), rw_mpi_int(invocation, receive.tag)) &&
           is_message_ready(invocation);
}

RW_SPECIALISED bool is_await_ready(const struct rw_mpi_invocation *invocation)
{
    return rw_mpi_can_await(invocation) &&
           (invocation->call->count ? !rw_mpi_has_threads : rw_mpi_is_request_at_home(invocation));
}

/* Takes the site that a Fortran binding or a tool has left, if any. */
RW_SPECIALISED uint64_t take_site(void *return_address)
{
    uint64_t outer = rw_this_thread.outer_site;
    if (__builtin_expect(outer == 0, true))
        return (uintptr_t)return_address;
    rw_this_thread.outer_site = 0;
    return outer;
}

RW_SPECIALISED void leave_site(void *return_address)
{
    if (!rw_this_thread.outer_site)
        rw_this_thread.outer_site = (uintptr_t)return_address;
}

#define ENTRY(entry, Name, arity, width, is_ready, handle, otherwise)                        \
    __attribute__((noinline)) static int entry(RW_LIST(arity, RW_PARAMETER))                 \
    {                                                                                        \
        rw_word arguments[] = {0, RW_LIST(arity, RW_ARGUMENT)};                              \
        struct rw_mpi_invocation invocation = {.call = &ROWS[RW_MPI_##Name],                 \
                                               .arguments = arguments,                       \
                                               .self = rw_this_thread.mpi,                   \
                                               .thread = rw_this_thread.shown,               \
                                               .handle_bytes = width,                        \
                                               .is_frequent = true};                         \
        if (RW_UNLIKELY(rw_thread_is_inside(invocation.thread) || !is_ready(&invocation))) { \
            leave_site(__builtin_return_address(0));                                         \
            return ((__typeof__(entry) *)(otherwise))(RW_LIST(arity, RW_ARGUMENT));          \
        }                                                                                    \
        invocation.site = take_site(__builtin_return_address(0));                            \
        invocation.function = &targets[RW_MPI_##Name].function;                              \
        return handle(&invocation);                                                          \
    }

#define GENERAL(Name) targets[RW_MPI_##Name].general

/* A receive that is not exact gets a second copy, so that the first need keep nothing for it. */
#define RECEIVES(Name, arity, width)                                                                 \
    ENTRY(wildcard_##Name##_##width, Name, arity, width, is_message_ready, rw_mpi_transfer_wildcard, \
          GENERAL(Name))                                                                             \
    ENTRY(Name##_##width, Name, arity, width, is_exact_ready, rw_mpi_transfer_inline,                \
          wildcard_##Name##_##width)
#define TRANSFERS(Name, arity, width) \
    ENTRY(Name##_##width, Name, arity, width, is_message_ready, rw_mpi_transfer_inline, GENERAL(Name))
#define POSTS(Name, arity, width) \
    ENTRY(Name##_##width, Name, arity, width, is_message_ready, rw_mpi_post_inline, GENERAL(Name))
#define PROBES(Name, arity, width) \
    ENTRY(Name##_##width, Name, arity, width, is_message_ready, rw_mpi_probe_inline, GENERAL(Name))
#define AWAITS(Name, arity, width) \
    ENTRY(Name##_##width, Name, arity, width, is_await_ready, rw_mpi_await_inline, GENERAL(Name))
#define JOINS(Name, arity, width) \
    ENTRY(Name##_##width, Name, arity, width, is_collective_ready, rw_mpi_collective_inline, GENERAL(Name))

RW_SPECIALISED bool is_collective_ready(const struct rw_mpi_invocation *invocation)
{
    return rw_mpi_is_watching && are_types_at_home(invocation);
}

/* clang-format off */
#define FREQUENT_CALLS(ROW) \
    ROW(TRANSFERS, Send, 6) ROW(TRANSFERS, Ssend, 6) ROW(RECEIVES, Recv, 7) ROW(RECEIVES, Sendrecv, 12) \
    ROW(POSTS, Isend, 7) ROW(POSTS, Issend, 7) ROW(POSTS, Irecv, 7) ROW(PROBES, Iprobe, 5) \
    ROW(AWAITS, Wait, 2) ROW(AWAITS, Waitall, 3) ROW(AWAITS, Waitany, 4) ROW(AWAITS, Waitsome, 5) \
    ROW(AWAITS, Test, 3) ROW(AWAITS, Testall, 4) ROW(AWAITS, Testany, 5) ROW(AWAITS, Testsome, 5) \
    ROW(JOINS, Barrier, 1) ROW(JOINS, Bcast, 5) ROW(JOINS, Allreduce, 6)
/* clang-format on */

#define BOTH_WIDTHS(KIND, Name, arity) KIND(Name, arity, 4) KIND(Name, arity, 8)
FREQUENT_CALLS(BOTH_WIDTHS)

void *rw_mpi_frequent_entry(enum rw_mpi_call_id call, void *function, void *general)
{
#define ENTRY_POINTS(KIND, Name, arity) [RW_MPI_##Name] = {Name##_4, Name##_8},
    static void *const ENTRIES[RW_MPI_CALL_COUNT][2] = {FREQUENT_CALLS(ENTRY_POINTS)};
    struct target *target = &targets[call];
    /* A library's MPI_ and PMPI_ names are nearly always one function. */
    if (!ENTRIES[call][0] || (target->function && target->function != function))
        return general;
    *target = (struct target){function, general};
    return ENTRIES[call][rw_mpi_abi.handle_bytes == 8];
}

void rw_mpi_frequent_reset(void)
{
    memset(targets, 0, sizeof targets);
}
