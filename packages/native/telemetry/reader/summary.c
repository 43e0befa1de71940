#include "telemetry/reader/snapshot.h"

enum {
    SHOWN_OPERATIONS = 32
};

static const char *const PHASES[] = {"loaded", "initializing", "running", "finalizing", "finalized"};
static const char *const THREAD_LEVELS[] = {NULL, "single", "funneled", "serialized", "multiple"};
static const char *const THREAD_STATES[] = {[RW_THREAD_OUTSIDE] = "outside",
                                            [RW_THREAD_POLLED] = "polling",
                                            [RW_THREAD_LOCAL] = "local",
                                            [RW_THREAD_POLLING] = "polling",
                                            [RW_THREAD_BLOCKED] = "blocked"};
static const char *const NEEDS[] = {"nobody", "root", "all", "lower"};
static const char *const LINKS[] = {"spawned", "spawns", "connects"};
static const char *const KINDS[] = {"opaque",   "send",      "synchronous-send", "buffered-send",
                                    "receive",  "probe",     "collective",       "persistent-collective",
                                    "requests", "one-sided", "exposure"};
static const char *const EXIT_REASONS[] = {NULL, "exited", "aborted", "fatal-error"};
static const char *const GAPS[] = {
    "threads-overflow",  "requests-overflow", "peers-overflow", "communicators-overflow", "receives-lost",
    "dynamic-processes", "untracked-call",    "call-failed",    "epochs-overflow",        "unknown-job"};

void rw_snapshot_write_optional(struct rw_snapshot *snapshot, const char *key, int64_t value, int64_t lowest,
                                int64_t highest)
{
    if (value == RW_NONE)
        rw_json_null(&snapshot->json, key);
    else
        rw_json_integer(&snapshot->json, key, value, lowest, highest);
}

void rw_snapshot_write_bytes(struct rw_snapshot *snapshot, const char *key, int64_t bytes)
{
    bool is_size = bytes >= 0 && bytes <= RW_JSON_MAX_INTEGER;
    rw_snapshot_write_optional(snapshot, key, is_size ? bytes : RW_NONE, 0, RW_JSON_MAX_INTEGER);
}

/* A summary has no tables, and so fetches the one entry that it needs. */
static bool has_entry(struct rw_snapshot *snapshot, enum rw_section_id section, uint32_t index)
{
    return snapshot->has_tables || rw_snapshot_copy_entries(snapshot, section, index, 1);
}

void rw_snapshot_write_call(struct rw_snapshot *snapshot, const char *key, uint32_t call)
{
    if (rw_json_require(&snapshot->json, key,
                        call < RW_MAX_CALLS && has_entry(snapshot, RW_SECTION_call_names, call)))
        rw_json_text(&snapshot->json, key, snapshot->copy->call_names[call], RW_NAME_BYTES);
}

static bool has_partner(const struct rw_operation *operation)
{
    bool is_message = operation->kind >= RW_OP_SEND && operation->kind <= RW_OP_PROBE;
    return !is_message || operation->peer != RW_NONE;
}

/* A rank writes no more than it must, and this fills in the rest. */
static struct rw_operation complete(struct rw_snapshot *snapshot, const struct rw_operation *written)
{
    struct rw_operation operation = {
        .peer = RW_NONE, .tag = RW_NONE, .bytes = RW_NONE, .site = written->site, .call = written->call};
    if (written->kind != RW_OP_REQUESTS) {
        if (has_partner(written))
            operation = *written;
        if (operation.kind == RW_OP_RECEIVE || operation.kind == RW_OP_PROBE)
            operation.sequence = 0;
        if (operation.kind == RW_OP_PROBE)
            operation.bytes = RW_NONE;
        return operation;
    }
    operation.kind = RW_OP_REQUESTS;
    if (written->sequence >= RW_NO_REQUEST ||
        !has_entry(snapshot, RW_SECTION_requests, (uint32_t)written->sequence))
        return operation;
    const struct rw_operation *request = &snapshot->copy->requests[written->sequence].operation;
    if (has_partner(request)) {
        operation.peer = request->peer;
        operation.tag = request->kind == RW_OP_PERSISTENT_COLLECTIVE ? RW_NONE : request->tag;
        operation.bytes = request->bytes;
    }
    return operation;
}

void rw_snapshot_write_operation(struct rw_snapshot *snapshot, const char *key,
                                 const struct rw_operation *written)
{
    struct rw_json *json = &snapshot->json;
    struct rw_operation operation = complete(snapshot, written);
    rw_json_open(json, key, '{');
    rw_json_choice(json, "kind", operation.kind, KINDS, RW_COUNT_OF(KINDS));
    rw_snapshot_write_call(snapshot, "call", operation.call);
    rw_json_hex(json, "comm", operation.comm);
    rw_snapshot_write_optional(snapshot, "peer", operation.peer, RW_ANY, rw_snapshot_last_rank(snapshot));
    rw_snapshot_write_optional(snapshot, "tag", operation.tag, RW_ANY, INT32_MAX);
    rw_snapshot_write_bytes(snapshot, "bytes", operation.bytes);
    rw_json_count(json, "sequence", operation.sequence);
    rw_json_choice(json, "needs", operation.needs, NEEDS, RW_COUNT_OF(NEEDS));
    rw_json_hex(json, "site", operation.site);
    rw_json_close(json, '}');
}

/* A request enters the ring when it is posted, and is history only once it is no longer open. */
static void write_recent(struct rw_snapshot *snapshot, uint32_t slot)
{
    const struct rw_segment *copy = snapshot->copy;
    const struct rw_operation *ring =
        &copy->recent[(size_t)(slot % RW_THREADS_WITH_RECENT) * RW_RECENT_OPERATIONS];
    uint64_t end = copy->threads[slot].recent_count;
    uint64_t own = slot < RW_THREADS_WITH_RECENT ? end - copy->threads[slot].first_recent : 0;
    uint64_t count = own < RW_RECENT_OPERATIONS ? own : RW_RECENT_OPERATIONS;
    bool is_open[RW_RECENT_OPERATIONS] = {false};
    for (uint32_t index = 0; index < RW_MAX_REQUESTS; index++) {
        const struct rw_request *request = &copy->requests[index];
        if (rw_snapshot_is_open(snapshot, index) && request->state != RW_REQUEST_INACTIVE &&
            end - 1 - request->order < count)
            is_open[request->order % RW_RECENT_OPERATIONS] = true;
    }

    const struct rw_operation *shown[SHOWN_OPERATIONS];
    size_t shown_count = 0;
    for (uint64_t age = 1; age <= count && shown_count < SHOWN_OPERATIONS; age++) {
        uint64_t place = (end - age) % RW_RECENT_OPERATIONS;
        if (!is_open[place] && has_partner(&ring[place]))
            shown[shown_count++] = &ring[place];
    }
    rw_json_open(&snapshot->json, "recent", '[');
    while (shown_count > 0)
        rw_snapshot_write_operation(snapshot, NULL, shown[--shown_count]);
    rw_json_close(&snapshot->json, ']');
}

static void write_probes(struct rw_snapshot *snapshot, uint32_t slot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_thread *thread = &snapshot->copy->threads[slot];
    rw_json_open(json, "probes", '[');
    for (uint32_t index = 0; slot < RW_THREADS_WITH_PROBES && index < RW_PROBES; index++) {
        struct rw_probe probe = snapshot->copy->probes[slot * RW_PROBES + index];
        /* A thread that spins has gone on since its slot was copied, and then the entry is the newer. */
        if (index == thread->probe && probe.empty_probes < thread->empty_probes) {
            probe.site = thread->probe_site;
            probe.empty_probes = thread->empty_probes;
        }
        if (!probe.comm || !probe.empty_probes || probe.peer == RW_NONE)
            continue;
        struct rw_operation operation = {.comm = probe.comm,
                                         .peer = probe.peer,
                                         .tag = probe.tag,
                                         .site = probe.site,
                                         .call = probe.call,
                                         .kind = RW_OP_PROBE};
        rw_json_open(json, NULL, '{');
        rw_snapshot_write_operation(snapshot, "operation", &operation);
        rw_json_count(json, "emptyProbes", probe.empty_probes);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
}

static void write_thread(struct rw_snapshot *snapshot, uint32_t slot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_thread *thread = &snapshot->copy->threads[slot];
    const struct rw_call_shape *shape = &thread->shape;
    rw_json_open(json, NULL, '{');
    rw_json_integer(json, "tid", thread->tid, 0, INT32_MAX);
    rw_json_count(json, "version", rw_count_alone(thread->version));
    rw_json_count(json, "polls", thread->polls);
    rw_json_count(json, "emptyProbes", thread->empty_probes);
    rw_json_count(json, "completed", thread->completed);
    rw_json_count(json, "progress", thread->progress);
    rw_json_hex(json, "pythonThread", thread->python_thread);
    rw_json_choice(json, "state", shape->state, THREAD_STATES, RW_COUNT_OF(THREAD_STATES));
    rw_json_bool(json, "isInCall", shape->state & RW_THREAD_INSIDE);
    rw_json_text(json, "until", shape->until_any ? "any" : "all", sizeof "all");
    rw_json_count(json, "unknownRequests", shape->unknown_requests);

    rw_json_open(json, "operations", '[');
    if (rw_json_require(json, "operations", shape->operation_count <= RW_COUNT_OF(thread->operations))) {
        for (uint16_t index = 0; index < shape->operation_count; index++) {
            /* Of a send-receive, only the halves that have a partner, if any has. */
            bool is_wanted =
                has_partner(&thread->operations[index]) ||
                (index == 0 && (shape->operation_count == 1 || !has_partner(&thread->operations[1])));
            if (is_wanted)
                rw_snapshot_write_operation(snapshot, NULL, &thread->operations[index]);
        }
    }
    rw_json_close(json, ']');
    if (snapshot->has_tables) {
        write_recent(snapshot, slot);
        write_probes(snapshot, slot);
    }
    rw_json_close(json, '}');
}

static void write_gaps(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_header *header = &snapshot->copy->header;
    uint32_t gaps = header->gaps | (header->untracked_call ? 1U << RW_GAP_UNTRACKED_CALL : 0);
    rw_json_open(json, "gaps", '[');
    for (uint32_t bit = 0; bit < 32; bit++) {
        if (gaps >> bit & 1)
            rw_json_choice(json, NULL, bit, GAPS, RW_COUNT_OF(GAPS));
    }
    rw_json_close(json, ']');
    if (header->untracked_call)
        rw_snapshot_write_call(snapshot, "untrackedCall", header->untracked_call - 1);
    else
        rw_json_null(json, "untrackedCall");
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

static void write_exit_reason(struct rw_json *json, const struct rw_exit_reason *exit_reason)
{
    if (exit_reason->kind == RW_EXIT_REASON_NONE) {
        rw_json_null(json, "exitReason");
        return;
    }
    rw_json_open(json, "exitReason", '{');
    rw_json_choice(json, "how", exit_reason->kind, EXIT_REASONS, RW_COUNT_OF(EXIT_REASONS));
    rw_json_integer(json, "code", exit_reason->code, INT32_MIN, INT32_MAX);
    rw_json_count(json, "atUs", exit_reason->microseconds);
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
    rw_json_bool(json, "hasException", header->has_python_exception);
    rw_json_count(json, "setup", header->setup_hash);
    rw_json_count(json, "connectionChanges", header->connection_changes);
    write_exit_reason(json, &header->exit_reason);
    rw_json_bool(json, "isInLastBarrier", header->is_in_last_barrier);
    write_gaps(snapshot);

    rw_json_open(json, "links", '[');
    for (uint32_t link = 0; link < RW_COUNT_OF(LINKS); link++) {
        if (header->links & (1U << link))
            rw_json_choice(json, NULL, link, LINKS, RW_COUNT_OF(LINKS));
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
