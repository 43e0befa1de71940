#include "telemetry/reader/snapshot.h"

#include <unistd.h>

static const char *const PHASES[] = {"loaded", "initializing", "running", "finalizing", "finalized"};
static const char *const THREAD_LEVELS[] = {NULL, "single", "funneled", "serialized", "multiple"};
static const char *const THREAD_STATES[] = {"outside", "local", "blocked", "polling"};
static const char *const NEEDS[] = {"nobody", "root", "all"};
static const char *const KINDS[] = {"opaque",   "send",      "synchronous-send", "buffered-send",
                                    "receive",  "probe",     "collective",       "persistent-collective",
                                    "requests", "one-sided", "exposure"};
static const char *const FAREWELLS[] = {NULL, "exited", "aborted", "fatal-error"};
static const char *const GAPS[] = {"threads-overflow",       "requests-overflow", "peers-overflow",
                                   "communicators-overflow", "receives-lost",     "dynamic-processes",
                                   "untracked-call",         "call-failed",       "epochs-overflow"};

void rw_snapshot_write_optional(struct rw_snapshot *snapshot, const char *key, int64_t value, int64_t lowest,
                                int64_t highest)
{
    if (value == RW_NONE)
        rw_json_null(&snapshot->json, key);
    else
        rw_json_integer(&snapshot->json, key, value, lowest, highest);
}

void rw_snapshot_write_call(struct rw_snapshot *snapshot, const char *key, uint16_t call)
{
    if (!rw_json_require(&snapshot->json, key, call < RW_MAX_CALLS))
        return;
    char *name = snapshot->copy->call_names[call];
    off_t offset = name - (char *)snapshot->copy;
    if (rw_json_require(&snapshot->json, key,
                        snapshot->has_tables ||
                            pread(snapshot->fd, name, RW_NAME_BYTES, offset) == RW_NAME_BYTES))
        rw_json_text(&snapshot->json, key, name, RW_NAME_BYTES);
}

void rw_snapshot_write_operation(struct rw_snapshot *snapshot, const char *key,
                                 const struct rw_operation *operation)
{
    struct rw_json *json = &snapshot->json;
    rw_json_open(json, key, '{');
    rw_json_choice(json, "kind", operation->kind, KINDS, RW_COUNT_OF(KINDS));
    rw_snapshot_write_call(snapshot, "call", operation->call);
    rw_json_hex(json, "comm", operation->comm);
    rw_snapshot_write_optional(snapshot, "peer", operation->peer, RW_ANY, rw_snapshot_last_rank(snapshot));
    rw_snapshot_write_optional(snapshot, "tag", operation->tag, RW_ANY, INT32_MAX);
    rw_snapshot_write_optional(snapshot, "bytes", operation->bytes, 0, RW_JSON_MAX_INTEGER);
    rw_json_count(json, "sequence", operation->sequence);
    rw_json_choice(json, "needs", operation->needs, NEEDS, RW_COUNT_OF(NEEDS));
    rw_json_hex(json, "site", operation->site);
    rw_json_close(json, '}');
}

static void write_recent(struct rw_snapshot *snapshot, uint32_t slot)
{
    uint64_t end = snapshot->copy->threads[slot].recent_count;
    rw_json_open(&snapshot->json, "recent", '[');
    for (uint64_t index = end > RW_RECENT_OPERATIONS ? end - RW_RECENT_OPERATIONS : 0; index < end; index++)
        rw_snapshot_write_operation(snapshot, NULL,
                                    &snapshot->copy->recent[slot][index % RW_RECENT_OPERATIONS]);
    rw_json_close(&snapshot->json, ']');
}

static void write_thread(struct rw_snapshot *snapshot, uint32_t slot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_thread *thread = &snapshot->copy->threads[slot];
    rw_json_open(json, NULL, '{');
    rw_json_integer(json, "tid", thread->tid, 0, INT32_MAX);
    rw_json_count(json, "version", thread->version);
    rw_json_count(json, "polls", thread->polls);
    rw_json_count(json, "completed", thread->completed);
    rw_json_hex(json, "pythonThread", thread->python_thread);
    rw_json_choice(json, "state", thread->state, THREAD_STATES, RW_COUNT_OF(THREAD_STATES));
    rw_json_text(json, "until", thread->until_any ? "any" : "all", sizeof "all");
    rw_json_count(json, "unknownRequests", thread->unknown_requests);

    rw_json_open(json, "operations", '[');
    if (rw_json_require(json, "operations", thread->operation_count <= RW_COUNT_OF(thread->operations))) {
        for (uint8_t index = 0; index < thread->operation_count; index++)
            rw_snapshot_write_operation(snapshot, NULL, &thread->operations[index]);
    }
    rw_json_close(json, ']');
    if (snapshot->has_tables)
        write_recent(snapshot, slot);
    rw_json_close(json, '}');
}

static void write_identity(struct rw_json *json, const struct rw_identity *identity)
{
    rw_json_integer(json, "pid", identity->pid, 1, INT32_MAX);
    rw_json_count(json, "startTime", identity->start_time);
    rw_json_count(json, "pidNamespace", identity->pid_namespace);
    rw_json_text(json, "run", identity->run, sizeof identity->run);
    rw_json_text(json, "world", identity->world, sizeof identity->world);
    rw_json_text(json, "program", identity->program, sizeof identity->program);
}

static void write_farewell(struct rw_json *json, const struct rw_farewell *farewell)
{
    if (farewell->kind == RW_FAREWELL_NONE) {
        rw_json_null(json, "farewell");
        return;
    }
    rw_json_open(json, "farewell", '{');
    rw_json_choice(json, "how", farewell->kind, FAREWELLS, RW_COUNT_OF(FAREWELLS));
    rw_json_integer(json, "code", farewell->code, INT32_MIN, INT32_MAX);
    rw_json_count(json, "atUs", farewell->microseconds);
    rw_json_close(json, '}');
}

void rw_snapshot_write_summary(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_header *header = &snapshot->copy->header;
    write_identity(json, &header->identity);
    rw_json_integer(json, "size", header->size, 0, RW_MAX_RANKS);
    rw_json_integer(json, "rank", header->rank, 0, header->size > 0 ? header->size - 1 : 0);
    rw_json_choice(json, "phase", header->phase, PHASES, RW_COUNT_OF(PHASES));
    rw_json_choice(json, "threadLevel", header->thread_level, THREAD_LEVELS, RW_COUNT_OF(THREAD_LEVELS));
    rw_json_text(json, "library", header->library, sizeof header->library);
    rw_json_text(json, "unwatched", header->unwatched, sizeof header->unwatched);
    rw_json_count(json, "pythonVersion", header->python_version);
    rw_json_count(json, "setup", header->setup_hash);
    rw_json_count(json, "connectionChanges", header->connection_changes);
    write_farewell(json, &header->farewell);

    rw_json_open(json, "gaps", '[');
    for (uint32_t bit = 0; bit < 32; bit++) {
        if (header->gaps >> bit & 1)
            rw_json_choice(json, NULL, bit, GAPS, RW_COUNT_OF(GAPS));
    }
    rw_json_close(json, ']');

    rw_json_open(json, "libraryThreads", '[');
    for (uint32_t index = 0; index < RW_MAX_LIBRARY_THREADS; index++) {
        if (header->library_threads[index])
            rw_json_integer(json, NULL, header->library_threads[index], 1, INT32_MAX);
    }
    rw_json_close(json, ']');

    rw_json_open(json, "threads", '[');
    for (uint32_t slot = 0; slot < header->thread_count; slot++)
        write_thread(snapshot, slot);
    rw_json_close(json, ']');
}
