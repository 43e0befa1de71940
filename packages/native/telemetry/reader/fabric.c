#include "telemetry/reader/snapshot.h"

static const char *const SERVES[] = {NULL, "peers", "same-host", "other-hosts"};
static const char *const MEANINGS[] = {"note",        "pending", "resolved", "connected",
                                       "accepted",    "closed",  "lost",     "unreachable",
                                       "bad-address", "dropped", "conflict"};

static void write_count(struct rw_json *json, const char *key, uint64_t count, bool is_hidden)
{
    if (is_hidden)
        rw_json_null(json, key);
    else
        rw_json_count(json, key, count);
}

/* Opens the table's array, or writes null for a table that nothing feeds. */
static bool open_table(struct rw_snapshot *snapshot, const char *key, enum rw_table table, bool fits)
{
    bool is_observed = snapshot->copy->header.observed >> table & 1;
    if (is_observed)
        rw_json_open(&snapshot->json, key, '[');
    else
        rw_json_null(&snapshot->json, key);
    return rw_json_require(&snapshot->json, key, fits) && is_observed;
}

static void write_queues(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    uint32_t count = snapshot->copy->header.queue_count;
    if (!open_table(snapshot, "queues", RW_TABLE_QUEUES, count <= RW_MAX_QUEUES))
        return;
    for (uint32_t index = 0; index < count; index++) {
        const struct rw_queue *queue = &snapshot->copy->queues[index];
        rw_json_open(json, NULL, '{');
        rw_json_text(json, "name", queue->name, sizeof queue->name);
        write_count(json, "posted", queue->posted, queue->hidden & RW_HIDES_POSTED);
        write_count(json, "completed", queue->completed, queue->hidden & RW_HIDES_COMPLETED);
        rw_json_count(json, "errors", queue->errors);
        rw_json_count(json, "polls", queue->polls);
        write_count(json, "retries", queue->retries, queue->hidden & RW_HIDES_RETRIES);
        rw_json_text(json, "lastError", queue->last_error, sizeof queue->last_error);
        rw_snapshot_write_optional(snapshot, "depth", queue->depth, 0, RW_JSON_MAX_INTEGER);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
}

static void write_callbacks(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    uint32_t count = snapshot->copy->header.callback_count;
    if (!open_table(snapshot, "callbacks", RW_TABLE_CALLBACKS, count <= RW_MAX_CALLBACKS))
        return;
    for (uint32_t index = 0; index < count; index++) {
        const struct rw_callback *callback = &snapshot->copy->callbacks[index];
        rw_json_open(json, NULL, '{');
        rw_json_text(json, "name", callback->name, sizeof callback->name);
        rw_json_text(json, "transport", callback->transport, sizeof callback->transport);
        rw_json_bool(json, "registered", callback->registered);
        rw_json_choice(json, "serves", callback->serves, SERVES, RW_COUNT_OF(SERVES));
        write_count(json, "calls", callback->calls, callback->hides_counts);
        write_count(json, "events", callback->events, callback->hides_counts);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
}

static void write_connections(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    uint64_t end = snapshot->copy->header.connection_count;
    if (!open_table(snapshot, "connections", RW_TABLE_CONNECTIONS, end <= RW_JSON_MAX_INTEGER))
        return;
    for (uint64_t number = end > RW_CONNECTION_EVENTS ? end - RW_CONNECTION_EVENTS + 1 : 1; number <= end;
         number++) {
        const struct rw_connection_event *event = &snapshot->copy->connections[number % RW_CONNECTION_EVENTS];
        if (event->number != number)
            continue;
        rw_json_open(json, NULL, '{');
        rw_json_text(json, "layer", event->layer, sizeof event->layer);
        rw_json_text(json, "event", event->event, sizeof event->event);
        rw_json_choice(json, "meaning", event->meaning, MEANINGS, RW_COUNT_OF(MEANINGS));
        rw_json_text(json, "detail", event->detail, sizeof event->detail);
        rw_json_integer(json, "tid", event->tid, 0, INT32_MAX);
        /* It may be from before MPI_Init, when only the launcher had told the size. */
        rw_snapshot_write_optional(snapshot, "peer",
                                   event->peer > rw_snapshot_last_rank(snapshot) ? RW_NONE : event->peer, 0,
                                   RW_MAX_RANKS);
        rw_json_integer(json, "status", event->status, INT32_MIN, INT32_MAX);
        rw_json_text(json, "localAddress", event->local_address, sizeof event->local_address);
        rw_json_text(json, "remoteAddress", event->remote_address, sizeof event->remote_address);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
}

void rw_snapshot_write_progress(struct rw_snapshot *snapshot)
{
    write_queues(snapshot);
    write_callbacks(snapshot);
}

void rw_snapshot_write_connections(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    uint32_t count = snapshot->copy->header.address_count;
    write_connections(snapshot);
    rw_json_open(json, "addresses", '[');
    if (rw_json_require(json, "addresses", count <= RW_MAX_ADDRESSES)) {
        for (uint32_t index = 0; index < count; index++)
            rw_json_text(json, NULL, snapshot->copy->addresses[index], RW_ADDRESS_BYTES);
    }
    rw_json_close(json, ']');
}
