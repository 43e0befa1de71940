#include "bench/benchmarks.h"

enum {
    /* To validate, each message of a window needs a buffer of its own. The window shrinks to fit them into
     * this. */
    VALIDATED_WINDOW_BYTES = 128 << 20
};

static const struct bench_counts PING_PONG_COUNTS = {10000, 100, 1000, 10};
static const struct bench_counts WINDOW_COUNTS = {100, 10, 20, 2};

void bench_synchronize(int peer)
{
    engine_post_receive(peer, TAG_SYNCHRONIZE, NULL, 0);
    engine_post_send(peer, TAG_SYNCHRONIZE, NULL, 0);
    engine_wait_all();
}

void bench_latency_with(struct bench_trial *trial, int peer)
{
    size_t bytes = trial->bytes;
    bool validates = trial->options->validates;
    bench_trial_plan(trial, PING_PONG_COUNTS, 2 * bytes);
    struct bench_buffer outgoing = bench_buffer_create(bytes);
    struct bench_buffer incoming = bench_buffer_create(bytes);
    bench_synchronize(peer);
    for (uint32_t iteration = 0; bench_trial_has(trial, iteration); iteration++) {
        if (validates) {
            bench_fill(outgoing.bytes, bytes, (struct bench_pattern){engine_world.rank, iteration, 0});
            bench_synchronize(peer);
        }
        if (engine_world.rank < peer) {
            uint64_t started_ns = bench_now_ns();
            engine_send(peer, TAG_DATA, outgoing.bytes, bytes);
            engine_receive(peer, TAG_DATA, incoming.bytes, bytes);
            bench_trial_record(trial, iteration, started_ns);
        } else {
            engine_receive(peer, TAG_DATA, incoming.bytes, bytes);
            engine_send(peer, TAG_DATA, outgoing.bytes, bytes);
        }
        if (validates) {
            bench_synchronize(peer);
            bench_check(incoming.bytes, bytes, (struct bench_pattern){peer, iteration, 0});
        }
    }
    bench_buffer_free(outgoing);
    bench_buffer_free(incoming);
    trial->timer_count = 1;
    trial->units_per_iteration = 2;
}

void bench_latency(struct bench_trial *trial)
{
    bench_latency_with(trial, 1 - engine_world.rank);
}

/* Many messages in flight at once. Unless they are validated they share one buffer, as in OSU. */
struct window {
    int peer;
    bool sends;
    bool receives;
    uint32_t count;
    size_t bytes;
    size_t stride;
    struct bench_buffer outgoing;
    struct bench_buffer incoming;
};

static void move_window(const struct window *window)
{
    for (uint32_t slot = 0; window->receives && slot < window->count; slot++)
        engine_post_receive(window->peer, TAG_DATA, window->incoming.bytes + slot * window->stride,
                            window->bytes);
    for (uint32_t slot = 0; window->sends && slot < window->count; slot++)
        engine_post_send(window->peer, TAG_DATA, window->outgoing.bytes + slot * window->stride,
                         window->bytes);
    engine_wait_all();

    /* A send is complete before it has arrived, so the sender's clock stops at the receiver's word. */
    uint32_t word = 0;
    if (!window->receives)
        engine_receive(window->peer, TAG_ACKNOWLEDGE, &word, sizeof word);
    if (!window->sends)
        engine_send(window->peer, TAG_ACKNOWLEDGE, &word, sizeof word);
}

static void fill_window(const struct window *window, uint32_t iteration)
{
    for (uint32_t slot = 0; window->sends && slot < window->count; slot++)
        bench_fill(window->outgoing.bytes + slot * window->stride, window->bytes,
                   (struct bench_pattern){engine_world.rank, iteration, slot});
    bench_synchronize(window->peer);
}

static void check_window(const struct window *window, uint32_t iteration)
{
    bench_synchronize(window->peer);
    for (uint32_t slot = 0; window->receives && slot < window->count; slot++)
        bench_check(window->incoming.bytes + slot * window->stride, window->bytes,
                    (struct bench_pattern){window->peer, iteration, slot});
}

/* The end that `is_first` sends and times. Returns how many messages went each way in an iteration. */
static uint32_t stream(struct bench_trial *trial, int peer, bool is_first, bool is_both_ways)
{
    bool validates = trial->options->validates;
    struct window window = {.peer = peer,
                            .sends = is_first || is_both_ways,
                            .receives = !is_first || is_both_ways,
                            .count = trial->options->window,
                            .bytes = trial->bytes,
                            .stride = validates ? trial->bytes : 0};
    while (window.count > 1 && window.count * window.stride > VALIDATED_WINDOW_BYTES)
        window.count--;
    bench_trial_plan(trial, WINDOW_COUNTS, window.count * window.bytes);
    size_t length = (window.count - 1) * window.stride + window.bytes;
    window.outgoing = bench_buffer_create(window.sends ? length : 0);
    window.incoming = bench_buffer_create(window.receives ? length : 0);

    bench_synchronize(peer);
    for (uint32_t iteration = 0; bench_trial_has(trial, iteration); iteration++) {
        if (validates)
            fill_window(&window, iteration);
        uint64_t started_ns = is_first ? bench_now_ns() : 0;
        move_window(&window);
        if (is_first)
            bench_trial_record(trial, iteration, started_ns);
        if (validates)
            check_window(&window, iteration);
    }
    bench_buffer_free(window.outgoing);
    bench_buffer_free(window.incoming);
    trial->timer_count = 1;
    return window.count;
}

void bench_bandwidth_with(struct bench_trial *trial, int peer, bool sends)
{
    trial->work = stream(trial, peer, sends, false) * (double)trial->bytes / 1e6;
}

void bench_bandwidth(struct bench_trial *trial)
{
    bench_bandwidth_with(trial, 1 - engine_world.rank, engine_world.rank == 0);
}

void bench_bibandwidth(struct bench_trial *trial)
{
    trial->work =
        2.0 * stream(trial, 1 - engine_world.rank, engine_world.rank == 0, true) * (double)trial->bytes / 1e6;
}

/* The first half of the ranks send to the second. */
void bench_message_rate(struct bench_trial *trial)
{
    int pairs = engine_world.size / 2;
    engine_barrier();
    int peer = (engine_world.rank + pairs) % engine_world.size;
    trial->work = (double)pairs * stream(trial, peer, engine_world.rank < peer, false);
    trial->timer_count = pairs;
}
