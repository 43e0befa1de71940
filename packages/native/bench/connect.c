/* The time to wire up: each rank's first message to and from every other. It can be measured only once a run.
 */
#include "bench/benchmarks.h"

static void exchange_ranks(int32_t *received)
{
    int32_t rank = engine_world.rank;
    int size = engine_world.size;
    for (int step = 1; step < size; step++) {
        int source = (rank - step + size) % size;
        engine_post_receive(source, TAG_DATA, &received[source], sizeof rank);
        engine_post_send((rank + step) % size, TAG_DATA, &rank, sizeof rank);
        if (step % (ENGINE_MAX_POSTED / 2) == 0)
            engine_wait_all();
    }
    engine_wait_all();
    received[rank] = rank;
}

/* Each rank's time stands for one iteration, so the percentiles are over ranks. */
void bench_connect(struct bench_trial *trial)
{
    size_t size = (size_t)engine_world.size;
    struct bench_buffer received = bench_buffer_create(size * sizeof(int32_t));
    trial->times = bench_buffer_create(size * sizeof(uint64_t));
    trial->iterations = (uint32_t)size;
    trial->timer_count = 1;
    trial->units_per_iteration = 1;
    engine_await_peers();
    if (!bench_failure.has_failed) {
        uint64_t started_ns = bench_now_ns();
        exchange_ranks((int32_t *)received.bytes);
        bench_trial_record(trial, (uint32_t)engine_world.rank, started_ns);
    }
    for (int rank = 0; rank < engine_world.size && !bench_failure.has_failed; rank++) {
        int32_t named = ((const int32_t *)received.bytes)[rank];
        if (named != rank)
            bench_fail(rank, "the message from rank %d says that it is from rank %d", rank, named);
    }
    bench_buffer_free(received);
}
