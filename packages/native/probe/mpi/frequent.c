/*
 * Each entry point is a copy of its call's handler, in which the compiler knows the row and the size of a
 * handle. It first makes sure that every look-up hits at once, so that the copy has no search and no call but
 * the library's.
 */
#include "probe/mpi/frequent.h"

#include "probe/mpi/await_plain.h"
#include "probe/mpi/call_table.h"
#include "probe/mpi/collectives.h"
#include "probe/mpi/point_to_point.h"
#include "probe/mpi/targets.h"

static const struct rw_mpi_call ROWS[RW_MPI_CALL_COUNT] = {
#define CALL RW_MPI_ROW
#include "probe/mpi/calls.def"
};

#define REQUIRE(condition)         \
    if (RW_UNLIKELY(!(condition))) \
    return false

RW_SPECIALISED bool find_type(struct rw_mpi_invocation *invocation, enum rw_mpi_half half)
{
    struct rw_mpi_message message = rw_mpi_message_of(invocation, half);
    if (!message.count)
        return true;
    invocation->found[half].type = rw_mpi_type_home(invocation, message);
    return __atomic_load_n(&invocation->found[half].type->handle, __ATOMIC_ACQUIRE) ==
           rw_mpi_handle_in(invocation, message.type);
}

RW_SPECIALISED bool find_half(struct rw_mpi_invocation *invocation, enum rw_mpi_half half)
{
    struct rw_mpi_message message = rw_mpi_message_of(invocation, half);
    if (!message.peer)
        return true;
    rw_word comm = rw_mpi_handle_in(invocation, invocation->call->comm);
    int rank = rw_mpi_int(invocation, message.peer);
    int tag = rw_mpi_int(invocation, message.tag);
    struct rw_mpi_route *route = rw_mpi_route_home(invocation->self, comm, rank, tag);
    RW_KEEP(route);
    REQUIRE(rw_mpi_route_matches(route, comm, rank, tag));
    invocation->found[half].route = route;
    invocation->found[half].type = route->type;
    if (message.count &&
        RW_UNLIKELY(rw_peek(&route->type->handle) != rw_mpi_handle_in(invocation, message.type))) {
        REQUIRE(find_type(invocation, half));
        route->type = invocation->found[half].type;
    }
    return true;
}

RW_SPECIALISED bool find_message(struct rw_mpi_invocation *invocation)
{
    REQUIRE(find_half(invocation, RW_SEND));
    return find_half(invocation, RW_RECEIVE);
}

RW_SPECIALISED bool find_last_probe(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_message probe = invocation->call->receive;
    struct rw_mpi_route *route = invocation->self->polled;
    invocation->found[RW_RECEIVE].route = route;
    /* Cutting the route's handle to size takes no register, and widening the argument would. */
    REQUIRE(rw_mpi_handle(rw_peek(&route->handle), invocation->handle_bytes) ==
            rw_mpi_handle_in(invocation, invocation->call->comm));
    return route->rank == rw_mpi_int(invocation, probe.peer) &&
           route->given_tag == rw_mpi_int(invocation, probe.tag);
}

/* Every ABI's wildcards and MPI_PROC_NULL are negative. */
RW_SPECIALISED bool find_exact(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_message receive = invocation->call->receive;
    REQUIRE(rw_mpi_is_exact(rw_mpi_int(invocation, receive.peer), rw_mpi_int(invocation, receive.tag)));
    return find_message(invocation);
}

RW_SPECIALISED bool find_collective(struct rw_mpi_invocation *invocation)
{
    return rw_mpi_is_watching && find_type(invocation, RW_SEND) && find_type(invocation, RW_RECEIVE);
}

/* Takes the site that a Fortran binding or a tool has left, if any. */
RW_SPECIALISED uint64_t take_site(void *return_address)
{
    uint64_t site = (uintptr_t)return_address;
    if (RW_UNLIKELY(rw_this_thread.outer_site)) {
        RW_RELOAD();
        site = rw_this_thread.outer_site;
        rw_this_thread.outer_site = 0;
    }
    return site;
}

RW_SPECIALISED void leave_site(void *return_address)
{
    RW_RELOAD();
    if (!rw_this_thread.outer_site)
        rw_this_thread.outer_site = (uintptr_t)return_address;
}

#define ENTRY(entry, Name, arity, width, find, handle, otherwise)                                   \
    __attribute__((noinline)) static int entry(RW_LIST(arity, RW_PARAMETER))                        \
    {                                                                                               \
        rw_word arguments[] = {0, RW_LIST(arity, RW_ARGUMENT)};                                     \
        struct rw_mpi_invocation invocation = {.call = &ROWS[RW_MPI_##Name],                        \
                                               .arguments = arguments,                              \
                                               .function = &rw_mpi_targets[RW_MPI_##Name].function, \
                                               .self = rw_this_thread.mpi,                          \
                                               .thread = rw_this_thread.shown,                      \
                                               .handle_bytes = (width),                             \
                                               .is_frequent = true};                                \
        if (RW_LIKELY(!rw_thread_is_inside(invocation.thread)) && RW_LIKELY(find(&invocation))) {   \
            invocation.site = take_site(__builtin_return_address(0));                               \
            return handle(&invocation);                                                             \
        }                                                                                           \
        leave_site(__builtin_return_address(0));                                                    \
        return ((__typeof__(entry) *)(otherwise))(RW_LIST(arity, RW_ARGUMENT));                     \
    }

#define ONE_COPY(Name, arity, width, find, handle) \
    ENTRY(Name##_##width, Name, arity, width, find, handle, rw_mpi_targets[RW_MPI_##Name].general)

/* The second takes what the first turns away, so that the first need keep nothing for it. */
#define TWO_COPIES(Name, arity, width, find, handle, second_find, second_handle)   \
    ENTRY(second_##Name##_##width, Name, arity, width, second_find, second_handle, \
          rw_mpi_targets[RW_MPI_##Name].general)                                   \
    ENTRY(Name##_##width, Name, arity, width, find, handle, second_##Name##_##width)

#define ONLY_SENDS(...) ONE_COPY(__VA_ARGS__, find_message, rw_mpi_transfer_inline)
#define RECEIVES(...) \
    TWO_COPIES(__VA_ARGS__, find_exact, rw_mpi_transfer_inline, find_message, rw_mpi_transfer_wildcard)
#define POSTS_SEND(...) ONE_COPY(__VA_ARGS__, find_message, rw_mpi_post_plain)
#define POSTS_RECEIVE(...) \
    TWO_COPIES(__VA_ARGS__, find_exact, rw_mpi_post_plain, find_message, rw_mpi_post_inline)
#define PROBES(...) \
    TWO_COPIES(__VA_ARGS__, find_last_probe, rw_mpi_probe_again, find_message, rw_mpi_probe_inline)
#define AWAITS_ALL(...)                                                                      \
    TWO_COPIES(__VA_ARGS__, rw_mpi_find_all_plain, rw_mpi_await_all_plain, rw_mpi_can_await, \
               rw_mpi_await_inline)
#define AWAITS_SOME(...) ONE_COPY(__VA_ARGS__, rw_mpi_can_await, rw_mpi_await_inline)
#define AWAITS_ONE(...) \
    TWO_COPIES(__VA_ARGS__, rw_mpi_find_one, rw_mpi_await_one, rw_mpi_can_await, rw_mpi_await_inline)
#define JOINS(...) ONE_COPY(__VA_ARGS__, find_collective, rw_mpi_collective_inline)

/* clang-format off */
#define FREQUENT_CALLS(ROW) \
    ROW(ONLY_SENDS, Send, 6) ROW(ONLY_SENDS, Ssend, 6) ROW(RECEIVES, Recv, 7) ROW(RECEIVES, Sendrecv, 12) \
    ROW(POSTS_SEND, Isend, 7) ROW(POSTS_SEND, Issend, 7) ROW(POSTS_RECEIVE, Irecv, 7) ROW(PROBES, Iprobe, 5) \
    ROW(AWAITS_ONE, Wait, 2) ROW(AWAITS_ALL, Waitall, 3) ROW(AWAITS_SOME, Waitany, 4) ROW(AWAITS_SOME, Waitsome, 5) \
    ROW(AWAITS_ONE, Test, 3) ROW(AWAITS_ONE, Testall, 4) ROW(AWAITS_ONE, Testany, 5) ROW(AWAITS_ONE, Testsome, 5) \
    ROW(JOINS, Barrier, 1) ROW(JOINS, Bcast, 5) ROW(JOINS, Allreduce, 6)
/* clang-format on */

#define BOTH_WIDTHS(KIND, Name, arity) KIND(Name, arity, 4) KIND(Name, arity, 8)
FREQUENT_CALLS(BOTH_WIDTHS)

void *rw_mpi_frequent_entry(enum rw_mpi_call_id call, void *function, void *general)
{
#define ENTRY_POINTS(KIND, Name, arity) [RW_MPI_##Name] = {Name##_4, Name##_8},
    static void *const ENTRIES[RW_MPI_CALL_COUNT][2] = {FREQUENT_CALLS(ENTRY_POINTS)};
    struct rw_mpi_target *target = &rw_mpi_targets[call];
    /* A library's MPI_ and PMPI_ names are nearly always one function. */
    if (!ENTRIES[call][0] || (target->function && target->function != function))
        return general;
    *target = (struct rw_mpi_target){function, general, rw_mpi_calls[call].arity};
    return ENTRIES[call][rw_mpi_abi.handle_bytes == 8];
}
