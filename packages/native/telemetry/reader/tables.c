#include "telemetry/reader/snapshot.h"

static const char *const COMMUNICATOR_KINDS[] = {"communicator", "intercommunicator", "window", "file"};
static const char *const EPOCH_KINDS[] = {"shared-lock", "exclusive-lock", "access", "exposure"};

/* The thread that waits or polls for the request, or RW_NONE. */
static int32_t waiter_of(const struct rw_segment *copy, uint32_t request)
{
    uint32_t slot = rw_slot_of_count(copy->wait_marks[request]);
    if (slot >= copy->header.thread_count)
        return RW_NONE;
    const struct rw_thread *thread = &copy->threads[slot];
    bool is_waiting = thread->shape.state != RW_THREAD_OUTSIDE;
    return is_waiting && thread->version == copy->wait_marks[request] ? thread->tid : RW_NONE;
}

/* The last thread to wait or poll for the request, or for an earlier one in its entry, and its version then.
 */
static void write_mark(struct rw_snapshot *snapshot, uint64_t mark)
{
    struct rw_json *json = &snapshot->json;
    uint32_t slot = rw_slot_of_count(mark);
    if (slot >= snapshot->copy->header.thread_count) {
        rw_json_null(json, "mark");
        return;
    }
    rw_json_open(json, "mark", '{');
    rw_json_integer(json, "tid", snapshot->copy->threads[slot].tid, 0, INT32_MAX);
    rw_json_count(json, "version", rw_count_alone(mark));
    rw_json_close(json, '}');
}

static void write_request(struct rw_snapshot *snapshot, uint32_t index)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_request *request = &snapshot->copy->requests[index];
    uint32_t posted_by = rw_slot_of_count(request->order);
    if (!rw_json_require(json, "requests",
                         request->state <= RW_REQUEST_INACTIVE && posted_by < RW_MAX_THREADS))
        return;
    bool has_poster = posted_by < snapshot->copy->header.thread_count;
    int32_t poster = has_poster ? snapshot->copy->threads[posted_by].tid : 0;

    rw_json_open(json, NULL, '{');
    rw_snapshot_write_operation(snapshot, "operation", &request->operation);
    /* Threads that have exited must still be told apart, by a number that no live thread has. */
    rw_json_integer(json, "postedBy", poster ? poster : INT32_MAX - (int32_t)posted_by, 0, INT32_MAX);
    rw_json_count(json, "order", rw_count_alone(request->order));
    rw_snapshot_write_optional(snapshot, "awaitedBy", waiter_of(snapshot->copy, index), 0, INT32_MAX);
    rw_json_bool(json, "active", request->state != RW_REQUEST_INACTIVE);
    rw_json_bool(json, "cancelled", request->state == RW_REQUEST_CANCELLED);
    write_mark(snapshot, snapshot->copy->wait_marks[index]);
    rw_json_close(json, '}');
}

static void write_members(struct rw_snapshot *snapshot, const struct rw_communicator *communicator)
{
    struct rw_json *json = &snapshot->json;
    int32_t world_size = snapshot->copy->header.size;
    if (!rw_json_require(json, "size", communicator->size > 0 && communicator->size <= world_size))
        return;
    rw_json_integer(json, "size", communicator->size, 1, world_size);
    rw_json_integer(json, "index", communicator->index, 0, communicator->size - 1);
    if (communicator->first_member == RW_NONE) {
        rw_json_null(json, "members");
        return;
    }
    rw_json_open(json, "members", '[');
    rw_json_open(json, NULL, '{');
    rw_json_integer(json, "first", communicator->first_member, 0, world_size - communicator->size);
    rw_json_count(json, "count", (uint64_t)communicator->size);
    rw_json_count(json, "stride", 1);
    rw_json_close(json, '}');
    rw_json_close(json, ']');
}

static void write_history(struct rw_snapshot *snapshot, const struct rw_communicator *communicator)
{
    struct rw_json *json = &snapshot->json;
    uint64_t end = communicator->sequence;
    rw_json_open(json, "history", '[');
    for (uint64_t before = end > RW_COLLECTIVE_HISTORY ? end - RW_COLLECTIVE_HISTORY : 0; before < end;
         before++) {
        const struct rw_past_collective *past = &communicator->history[(before + 1) % RW_COLLECTIVE_HISTORY];
        rw_json_open(json, NULL, '{');
        rw_snapshot_write_call(snapshot, "call", past->call);
        rw_snapshot_write_optional(snapshot, "root", past->root, 0, rw_snapshot_last_rank(snapshot));
        rw_snapshot_write_bytes(snapshot, "bytes", past->bytes);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
}

static void write_communicator(struct rw_snapshot *snapshot, const struct rw_communicator *communicator)
{
    struct rw_json *json = &snapshot->json;
    rw_json_open(json, NULL, '{');
    rw_json_hex(json, "id", communicator->id);
    rw_json_choice(json, "kind", communicator->kind, COMMUNICATOR_KINDS, RW_COUNT_OF(COMMUNICATOR_KINDS));
    rw_json_text(json, "name", communicator->name, sizeof communicator->name);
    rw_snapshot_write_call(snapshot, "madeBy", communicator->constructor);
    rw_json_hex(json, "site", communicator->site);
    write_members(snapshot, communicator);
    rw_json_bool(json, "freed", communicator->freed);
    rw_json_count(json, "sequence", communicator->sequence);
    write_history(snapshot, communicator);
    rw_json_close(json, '}');
}

static void write_channel(struct rw_snapshot *snapshot, const struct rw_channel *channel)
{
    struct rw_json *json = &snapshot->json;
    rw_json_require(json, "channels", channel->owner <= RW_MAX_THREADS);
    rw_json_open(json, NULL, '{');
    rw_json_hex(json, "comm", channel->comm);
    rw_json_integer(json, "peer", channel->peer, 0, rw_snapshot_last_rank(snapshot));
    rw_json_integer(json, "tag", channel->tag, 0, INT32_MAX);
    rw_json_count(json, "sent", channel->sent);
    rw_json_count(json, "received", channel->received);
    rw_json_count(json, "lastSentBytes",
                  channel->last_sent_bytes <= RW_JSON_MAX_INTEGER ? channel->last_sent_bytes : 0);
    rw_json_count(json, "earlierSentBytes", channel->earlier_sent_bytes);
    rw_json_count(json, "sentAlike", (uint32_t)channel->sent - channel->sent_earlier);
    const struct rw_segment *copy = snapshot->copy;
    uint32_t slot = channel->owner - 1;
    rw_json_integer(json, "tid", slot < copy->header.thread_count ? copy->threads[slot].tid : 0, 0,
                    INT32_MAX);
    rw_json_hex(json, "sendSite", channel->sent ? copy->send_sites[channel - copy->channels] : 0);
    rw_json_close(json, '}');
}

static void write_folded_peer(struct rw_snapshot *snapshot, const struct rw_peer *peer)
{
    struct rw_json *json = &snapshot->json;
    rw_json_open(json, NULL, '{');
    rw_json_integer(json, "peer", (int64_t)peer->key - 1, 0, rw_snapshot_last_rank(snapshot));
    rw_json_count(json, "sent", peer->sent);
    rw_json_count(json, "received", peer->received);
    rw_json_integer(json, "lowestTag", INT32_MAX - (int64_t)peer->lowest_tag_from_top, 0, INT32_MAX);
    rw_json_integer(json, "highestTag", peer->highest_tag, 0, INT32_MAX);
    rw_json_bool(json, "doubtful", peer->doubtful);
    rw_json_close(json, '}');
}

static void write_epochs(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    rw_json_open(json, "epochs", '[');
    for (uint32_t index = 0; index < RW_MAX_EPOCHS; index++) {
        const struct rw_epoch *epoch = &snapshot->copy->epochs[index];
        if (!epoch->key || !epoch->window)
            continue;
        rw_json_open(json, NULL, '{');
        rw_json_choice(json, "kind", epoch->kind, EPOCH_KINDS, RW_COUNT_OF(EPOCH_KINDS));
        rw_json_hex(json, "window", epoch->window);
        rw_json_integer(json, "peer", epoch->peer, RW_ANY, rw_snapshot_last_rank(snapshot));
        rw_json_count(json, "opened", epoch->opened);
        rw_json_count(json, "closed", epoch->closed);
        rw_json_hex(json, "site", epoch->site);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
}

static void write_count_sums(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    rw_json_open(json, "countSums", '[');
    for (uint32_t index = 0; index < RW_COUNT_SUMS; index++) {
        const struct rw_count_sums *sums = &snapshot->copy->count_sums[index];
        if (!sums->comm)
            continue;
        rw_json_open(json, NULL, '{');
        rw_json_hex(json, "comm", sums->comm);
        rw_json_count(json, "sequence", sums->sequence);
        rw_json_hex(json, "balance", sums->balance);
        rw_json_hex(json, "weighted", sums->weighted);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
}

static void write_failure(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_failure *failure = &snapshot->copy->header.failure;
    if (failure->count == 0) {
        rw_json_null(json, "failure");
        return;
    }
    rw_json_open(json, "failure", '{');
    rw_snapshot_write_operation(snapshot, "operation", &failure->operation);
    rw_json_integer(json, "code", failure->code, INT32_MIN, INT32_MAX);
    rw_json_count(json, "count", failure->count);
    rw_json_text(json, "text", failure->text, sizeof failure->text);
    rw_json_close(json, '}');
}

static void write_exception(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_python_exception *exception = snapshot->copy->python_exception;
    if (!snapshot->copy->header.has_python_exception) {
        rw_json_null(json, "exception");
        return;
    }
    rw_json_open(json, "exception", '{');
    rw_json_text(json, "type", exception->type, sizeof exception->type);
    rw_json_text(json, "message", exception->message, sizeof exception->message);
    rw_json_open(json, "frames", '[');
    for (size_t index = 0; index < RW_PYTHON_FRAMES; index++) {
        const struct rw_python_frame *frame = &exception->frames[index];
        if (!frame->file[0])
            continue;
        rw_json_open(json, NULL, '{');
        rw_json_text(json, "name", frame->function, sizeof frame->function);
        rw_json_text(json, "file", frame->file, sizeof frame->file);
        rw_json_integer(json, "line", frame->line, INT32_MIN, INT32_MAX);
        rw_json_close(json, '}');
    }
    rw_json_close(json, ']');
    rw_json_close(json, '}');
}

void rw_snapshot_write_collectives(struct rw_snapshot *snapshot)
{
    uint64_t end = snapshot->copy->header.collective_count;
    rw_json_open(&snapshot->json, "collectives", '[');
    for (uint64_t age = end < RW_RECENT_COLLECTIVES ? end : RW_RECENT_COLLECTIVES; age > 0; age--)
        rw_snapshot_write_operation(snapshot, NULL,
                                    &snapshot->copy->collectives[(end - age) % RW_RECENT_COLLECTIVES]);
    rw_json_close(&snapshot->json, ']');
}

void rw_snapshot_write_tables(struct rw_snapshot *snapshot)
{
    struct rw_json *json = &snapshot->json;
    const struct rw_segment *copy = snapshot->copy;
    rw_json_text(json, "settings", copy->settings[0], RW_SETTINGS_BYTES);
    write_failure(snapshot);
    write_exception(snapshot);
    write_epochs(snapshot);
    write_count_sums(snapshot);

    rw_json_open(json, "requests", '[');
    for (uint32_t index = 0; index < RW_MAX_REQUESTS; index++) {
        if (rw_snapshot_is_open(snapshot, index))
            write_request(snapshot, index);
    }
    rw_json_close(json, ']');

    rw_json_open(json, "communicators", '[');
    for (uint32_t index = 0; index < RW_MAX_COMMUNICATORS; index++) {
        if (copy->communicators[index].id)
            write_communicator(snapshot, &copy->communicators[index]);
    }
    rw_json_close(json, ']');

    rw_json_open(json, "channels", '[');
    for (uint32_t index = 0; index < RW_MAX_CHANNELS; index++) {
        /* A probe for a message takes an entry too, and may never count on it. */
        if (copy->channels[index].comm && (copy->channels[index].sent || copy->channels[index].received))
            write_channel(snapshot, &copy->channels[index]);
    }
    rw_json_close(json, ']');

    rw_json_open(json, "foldedPeers", '[');
    for (uint32_t index = 0; index < RW_MAX_PEERS; index++) {
        if (copy->peers[index].key)
            write_folded_peer(snapshot, &copy->peers[index]);
    }
    rw_json_close(json, ']');
}
