/* The benchmarks' engine on the transport core. */
#include "bench/engine.h"

#include "bench/core/directory.h"
#include "bench/core/drills.h"
#include "bench/core/process.h"
#include "bench/report.h"

#include <string.h>
#include <unistd.h>

enum {
    TEARDOWN_TIMEOUT_MS = 10000,
    PINGS_A_TIMEOUT = 10,
};

static struct rw_core *core;
static struct rw_cq *cq;
static struct rw_error error;
static uint32_t posted_count;
static uint32_t timeout_ms;

static void note_error(void)
{
    if (bench_failure.has_failed)
        return;
    bench_fail(error.peer, "%s", error.text);
    bench_failure.is_peer_lost = error.status == RW_PEER_LOST;
}

void engine_identify(const struct bench_options *options)
{
    engine_world = (struct engine_world){(int)options->rank, (int)options->size, (int)options->local_rank,
                                         "rankwatch transport core"};
    process_prepare(options->outlives_agent);
}

static enum rw_transport_kind kind_of(const char *name)
{
    static const char *const NAMES[] = {
        [RW_TRANSPORT_SHM] = "shm", [RW_TRANSPORT_TCP] = "tcp", [RW_TRANSPORT_OFI] = "ofi"};
    for (int kind = RW_TRANSPORT_SHM; name && kind <= RW_TRANSPORT_OFI; kind++) {
        if (strcmp(name, NAMES[kind]) == 0)
            return kind;
    }
    if (name)
        bench_fail(-1, "there is no transport %s", name);
    return RW_TRANSPORT_NONE;
}

/* Returns the number of peers. */
static uint32_t write_routes(void)
{
    struct rw_route routes[2];
    uint32_t peers = 0;
    for (int index = 0, count = rw_core_routes(core, routes); index < count; index++) {
        struct bench_line *line = bench_line_start("route");
        bench_line_number(line, "rank", engine_world.rank);
        bench_line_text(line, "transport", routes[index].transport);
        bench_line_text(line, "device", routes[index].device);
        bench_line_text(line, "provider", routes[index].provider);
        bench_line_number(line, "peers", routes[index].peers);
        bench_line_number(line, "singleCopyPeers", routes[index].single_copy_peers);
        bench_line_end(line);
        peers += routes[index].peers;
    }
    return peers;
}

void engine_open(const struct bench_options *options)
{
    struct rw_core_options core_options = {
        .run = options->run,
        .host = options->host,
        .rank = engine_world.rank,
        .size = engine_world.size,
        .inside = kind_of(options->inside),
        .between = kind_of(options->between),
        .device = options->device,
        .provider = options->provider,
        .eager_limit = options->eager_limit,
        .fault_above = options->fault_above,
        .rendezvous_above = options->rendezvous_above,
        .connect_timeout_ms = options->connect_timeout_ms,
        .is_thread_safe = options->is_thread_safe,
        .avoids_single_copy = options->avoids_single_copy,
        .yields = options->yields,
        .naps = options->naps,
        .lookup = directory_take,
        .segment = process_create_segment(engine_world.rank, engine_world.size),
    };
    timeout_ms = options->timeout_ms;
    drill_choose(options->fault, &core_options);
    core = rw_core_open(&core_options, &error);
    cq = core ? rw_cq_open(core, "benchmark", ENGINE_MAX_POSTED, &error) : NULL;
    if (!cq) {
        note_error();
        return;
    }
    struct rw_packed_address address;
    rw_core_address(core, &address);
    write_routes();
    /* A rank that connects up front sends nothing before it has every address. */
    if (!options->preconnects)
        drill_play_unannounced(core, cq);
    if (bench_failure.has_failed)
        return;
    directory_open(&address);
    drill_play_announced(core, timeout_ms);
    if (options->preconnects && !options->only_checks && rw_core_connect_all(core, &error) != RW_OK)
        note_error();
}

void engine_close(void)
{
    uint32_t peers = write_routes();
    struct bench_line *line = bench_line_start("memory");
    bench_line_number(line, "rank", engine_world.rank);
    bench_line_number(line, "residentBytes", process_resident_bytes());
    bench_line_number(line, "peers", peers);
    bench_line_end(line);
    if (rw_core_close(core, TEARDOWN_TIMEOUT_MS, &error) != RW_OK)
        note_error();
    directory_close();
}

void engine_await_peers(void)
{
    directory_await_all(timeout_ms);
}

void engine_connect_all(void)
{
    rw_core_connect_all(core, &error);
}

void engine_recover(int peer)
{
    rw_core_drop(core, peer);
    posted_count -= rw_cq_wait(cq, NULL, posted_count, 0, &error);
    bench_failure.has_failed = false;
}

bool engine_reconnect(int peer)
{
    return rw_core_forget(core, peer);
}

static inline void note_post(enum rw_status status, int peer)
{
    if (status == RW_OK)
        posted_count++;
    else
        bench_fail(peer, "the core refused a transfer with rank %d (status %d)", peer, status);
}

void engine_post_send(int peer, int tag, const void *buffer, size_t bytes)
{
    if (!bench_failure.has_failed)
        note_post(rw_send(cq, peer, (uint32_t)tag, buffer, bytes, NULL), peer);
}

void engine_post_receive(int peer, int tag, void *buffer, size_t bytes)
{
    if (!bench_failure.has_failed)
        note_post(rw_receive(cq, peer, (uint32_t)tag, buffer, bytes, NULL), peer);
}

void engine_wait_all(void)
{
    if (bench_failure.has_failed)
        return;
    posted_count -= rw_cq_wait(cq, NULL, posted_count, timeout_ms, &error);
    if (error.status != RW_OK)
        note_error();
}

/* All peers are pinged, so that the ranks wait out a dead one at the same time, and not one after another. */
void engine_wait_while_alive(int peer)
{
    while (!bench_failure.has_failed) {
        posted_count -= rw_cq_wait(cq, NULL, posted_count, timeout_ms / PINGS_A_TIMEOUT + 1, &error);
        if (error.status == RW_OK)
            return;
        if (error.status != RW_TIMED_OUT || posted_count == 0)
            note_error();
        for (int other = 0; other < engine_world.size; other++) {
            if (rw_core_ping(core, other) >= timeout_ms && other == peer)
                bench_fail(peer, "rank %d has not answered for %u ms", peer, timeout_ms);
        }
    }
}

void engine_send(int peer, int tag, const void *buffer, size_t bytes)
{
    engine_post_send(peer, tag, buffer, bytes);
    engine_wait_all();
}

void engine_receive(int peer, int tag, void *buffer, size_t bytes)
{
    engine_post_receive(peer, tag, buffer, bytes);
    engine_wait_all();
}
