/* The core has only sends and receives. These are the textbook algorithms on top of them. */
#include "bench/buffer.h"
#include "bench/engine.h"

#include <string.h>

enum {
    TAG_BARRIER = ENGINE_FIRST_OWN_TAG,
    TAG_BROADCAST,
    TAG_ALLREDUCE,
    TAG_ALLTOALL,
    /* All at once would have every rank's messages meet in the same switch ports. */
    ALLTOALL_PEERS_AT_ONCE = 32,
};

/* Dissemination. */
void engine_barrier(void)
{
    int rank = engine_world.rank;
    int size = engine_world.size;
    for (int distance = 1; distance < size; distance *= 2) {
        engine_post_send((rank + distance) % size, TAG_BARRIER, NULL, 0);
        engine_post_receive((rank - distance + size) % size, TAG_BARRIER, NULL, 0);
        engine_wait_all();
    }
}

/* A binomial tree. */
void engine_broadcast(void *buffer, size_t bytes)
{
    int rank = engine_world.rank;
    int distance = 1;
    while (distance < engine_world.size && !(rank & distance))
        distance *= 2;
    if (rank > 0)
        engine_receive(rank - distance, TAG_BROADCAST, buffer, bytes);
    for (distance /= 2; distance > 0; distance /= 2) {
        if (rank + distance < engine_world.size)
            engine_post_send(rank + distance, TAG_BROADCAST, buffer, bytes);
    }
    engine_wait_all();
}

/* Recursive doubling among a power of two of the ranks, each of which first takes over at most one of the
 * rest. */
void engine_allreduce(const void *own, void *sum, void *scratch, size_t bytes)
{
    int rank = engine_world.rank;
    int doubling = 1;
    while (2 * doubling <= engine_world.size)
        doubling *= 2;
    if (rank >= doubling) {
        engine_send(rank - doubling, TAG_ALLREDUCE, own, bytes);
        engine_receive(rank - doubling, TAG_ALLREDUCE, sum, bytes);
        return;
    }

    /* The first addend is received into the sum itself, which saves copying this rank's own there. */
    const void *partial = own;
    bool has_extra_rank = rank + doubling < engine_world.size;
    if (has_extra_rank) {
        engine_receive(rank + doubling, TAG_ALLREDUCE, sum, bytes);
        bench_add(sum, own, bytes);
        partial = sum;
    }
    for (int distance = 1; distance < doubling; distance *= 2, partial = sum) {
        engine_post_send(rank ^ distance, TAG_ALLREDUCE, partial, bytes);
        engine_post_receive(rank ^ distance, TAG_ALLREDUCE, partial == own ? sum : scratch, bytes);
        engine_wait_all();
        bench_add(sum, partial == own ? own : scratch, bytes);
    }
    if (has_extra_rank)
        engine_send(rank + doubling, TAG_ALLREDUCE, sum, bytes);
}

void engine_alltoall(const void *outgoing, void *incoming, size_t bytes_each)
{
    size_t rank = (size_t)engine_world.rank;
    size_t size = (size_t)engine_world.size;
    for (size_t step = 1; step < size; step++) {
        size_t source = (rank + size - step) % size;
        size_t destination = (rank + step) % size;
        engine_post_receive((int)source, TAG_ALLTOALL, (char *)incoming + source * bytes_each, bytes_each);
        engine_post_send((int)destination, TAG_ALLTOALL, (const char *)outgoing + destination * bytes_each,
                         bytes_each);
        if (step % ALLTOALL_PEERS_AT_ONCE == 0)
            engine_wait_all();
    }
    memcpy((char *)incoming + rank * bytes_each, (const char *)outgoing + rank * bytes_each, bytes_each);
    engine_wait_all();
}
