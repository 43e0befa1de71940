#include "tests/cluster.h"

#include "telemetry/segment.h"
#include "tests/check.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct cluster_rank cluster[CLUSTER_MAX_RANKS];
static int rank_count;

const char *__lsan_default_suppressions(void);
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libfabric\nleak:libibverbs\nleak:librdmacm\n";
}

static bool look_up(void *context, int32_t peer, struct rw_packed_address *address)
{
    (void)context;
    *address = cluster[peer].address;
    return !__atomic_load_n(&cluster[peer].hides_address, __ATOMIC_RELAXED);
}

static bool has_ofi(struct rw_core_options options)
{
    struct rw_error error;
    options.run = options.host = "probe";
    options.size = 1;
    options.lookup = look_up;
    struct rw_core *core = rw_core_open(&options, &error);
    if (core)
        return rw_core_close(core, 0, &error) == RW_OK;
    fprintf(stderr, "Skipping ofi: %s\n", error.text);
    const char *is_ci = getenv("CI");
    REQUIRE(!is_ci || strcmp(is_ci, "true") != 0);
    return false;
}

const struct rw_core_options *cluster_transports(void)
{
    static struct rw_core_options transports[] = {
        {.inside = RW_TRANSPORT_SHM},
        {.inside = RW_TRANSPORT_SHM, .avoids_single_copy = true},
        {.inside = RW_TRANSPORT_TCP},
        {.inside = RW_TRANSPORT_OFI, .provider = "tcp"},
        {0},
    };
    static bool is_checked;
    if (!is_checked && !has_ofi(transports[3]))
        transports[3].inside = RW_TRANSPORT_NONE;
    is_checked = true;
    return transports;
}

void cluster_open(struct rw_core_options options, const char *hosts)
{
    struct rw_error error;
    rank_count = (int)strlen(hosts);
    options.run = "test";
    options.size = rank_count;
    options.device = "lo";
    options.lookup = look_up;
    for (options.rank = 0; options.rank < rank_count; options.rank++) {
        struct cluster_rank *rank = &cluster[options.rank];
        options.host = (char[]){'n', hosts[options.rank], '\0'};
        options.segment =
            mmap(NULL, sizeof *options.segment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *rank = (struct cluster_rank){.segment = options.segment, .core = rw_core_open(&options, &error)};
        if (!rank->core)
            fprintf(stderr, "%s\n", error.text);
        REQUIRE(rank->core);
        rank->cq = rw_cq_open(rank->core, "test", CLUSTER_CQ_CAPACITY, &error);
        rw_core_address(rank->core, &rank->address);
    }
}

static void *close_rank(void *argument)
{
    struct cluster_rank *rank = argument;
    struct rw_error error;
    if (rank->core)
        CHECK_EQUAL(rw_core_close(rank->core, CLUSTER_TIMEOUT_MS, &error), RW_OK);
    rw_segment_unmap(rank->segment);
    return NULL;
}

void cluster_close(void)
{
    pthread_t threads[CLUSTER_MAX_RANKS];
    int count = rank_count;
    for (int rank = 0; rank < count; rank++)
        REQUIRE(pthread_create(&threads[rank], NULL, close_rank, &cluster[rank]) == 0);
    for (int rank = 0; rank < count; rank++)
        pthread_join(threads[rank], NULL);
}

void cluster_progress(void)
{
    for (int rank = 0; rank < rank_count; rank++) {
        if (cluster[rank].core && !cluster[rank].is_frozen)
            rw_core_progress(cluster[rank].core);
    }
}

struct rw_completion cluster_complete(int rank, struct rw_error *error)
{
    struct rw_completion completion;
    while (rw_cq_wait(cluster[rank].cq, &completion, 1, 0, error) == 0) {
        REQUIRE(error->status == RW_TIMED_OUT);
        cluster_progress();
    }
    return completion;
}

void cluster_exchange(int from, int to)
{
    enum {
        TAG = 99
    };
    struct rw_error error;
    uint64_t sent = check_random();
    uint64_t received = 0;
    CHECK_EQUAL(rw_send(cluster[from].cq, to, TAG, &sent, sizeof sent, NULL), RW_OK);
    CHECK_EQUAL(cluster_complete(from, &error).status, RW_OK);
    CHECK_EQUAL(rw_receive(cluster[to].cq, from, TAG, &received, sizeof received, NULL), RW_OK);
    CHECK_EQUAL(cluster_complete(to, &error).status, RW_OK);
    CHECK_EQUAL(received, sent);
}

const struct rw_queue *cluster_queue(int rank, const char *name)
{
    const struct rw_segment *segment = cluster[rank].segment;
    uint32_t index = 0;
    while (index < segment->header.queue_count && strcmp(segment->queues[index].name, name) != 0)
        index++;
    REQUIRE(index < segment->header.queue_count);
    return &segment->queues[index];
}

int cluster_count_events(int rank, const char *event)
{
    int count = 0;
    for (int index = 0; index < RW_CONNECTION_EVENTS; index++)
        count += strcmp(cluster[rank].segment->connections[index].event, event) == 0;
    return count;
}
