/* The benchmarks' engine on the site's MPI, whose errors are fatal, and which has no deadlines. */
#include "bench/engine.h"

#include "bench/report.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

static MPI_Request requests[ENGINE_MAX_POSTED];
static int posted_count;

/* MPICH says "MPICH Version:\t4.0.2\n...", and Open MPI "Open MPI v4.1.4, package: ...". */
static void name_library(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    snprintf(engine_world.library, sizeof engine_world.library, "%.*s", (int)strcspn(version, ",\n"),
             version);
}

void engine_identify(const struct bench_options *options)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &engine_world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &engine_world.size);
    /* Asking MPI which ranks share the host would connect them before `connect` has measured it. */
    uint32_t local_rank = (uint32_t)engine_world.rank - options->first_rank;
    if (options->rank_count > 0 && local_rank >= options->rank_count)
        bench_fail(-1, "the launcher started it on another host than it was told to");
    else
        engine_world.local_rank = (int)local_rank;
    name_library();
}

void engine_open(const struct bench_options *options)
{
    (void)options;
}

/* The agent gives MPI_Finalize the deadline that it does not have itself. */
void engine_close(void)
{
    bench_line_end(bench_line_start("finalizing"));
    MPI_Finalize();
}

/* MPI_Init has done what is needed of these two. */
void engine_await_peers(void)
{
}

void engine_connect_all(void)
{
}

/* Only a wrong byte leads here, and a peer that waits for this rank cannot be told of it. */
void engine_recover(int peer)
{
    (void)peer;
    MPI_Abort(MPI_COMM_WORLD, 1);
}

bool engine_reconnect(int peer)
{
    (void)peer;
    return false;
}

void engine_send(int peer, int tag, const void *buffer, size_t bytes)
{
    if (!bench_failure.has_failed)
        MPI_Send(buffer, (int)bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD);
}

void engine_receive(int peer, int tag, void *buffer, size_t bytes)
{
    if (!bench_failure.has_failed)
        MPI_Recv(buffer, (int)bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void engine_post_send(int peer, int tag, const void *buffer, size_t bytes)
{
    if (!bench_failure.has_failed)
        MPI_Isend(buffer, (int)bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests[posted_count++]);
}

void engine_post_receive(int peer, int tag, void *buffer, size_t bytes)
{
    if (!bench_failure.has_failed)
        MPI_Irecv(buffer, (int)bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests[posted_count++]);
}

void engine_wait_all(void)
{
    static MPI_Status statuses[ENGINE_MAX_POSTED];
    MPI_Waitall(posted_count, requests, statuses);
    posted_count = 0;
}

void engine_wait_while_alive(int peer)
{
    (void)peer;
    engine_wait_all();
}

void engine_barrier(void)
{
    if (!bench_failure.has_failed)
        MPI_Barrier(MPI_COMM_WORLD);
}

void engine_broadcast(void *buffer, size_t bytes)
{
    MPI_Bcast(buffer, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
}

void engine_allreduce(const void *own, void *sum, void *scratch, size_t bytes)
{
    (void)scratch;
    if (bytes % sizeof(uint32_t) == 0)
        MPI_Allreduce(own, sum, (int)(bytes / sizeof(uint32_t)), MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
    else
        MPI_Allreduce(own, sum, (int)bytes, MPI_UINT8_T, MPI_BXOR, MPI_COMM_WORLD);
}

void engine_alltoall(const void *outgoing, void *incoming, size_t bytes_each)
{
    MPI_Alltoall(outgoing, (int)bytes_each, MPI_BYTE, incoming, (int)bytes_each, MPI_BYTE, MPI_COMM_WORLD);
}
