/* A benchmark's buffers, and the patterns that --validate checks them against. */
#ifndef RW_BENCH_BUFFER_H
#define RW_BENCH_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bench_buffer {
    unsigned char *bytes;
    size_t length;
};

/* Page-aligned and already touched. `bytes` is NULL once the rank has failed, here or earlier. */
struct bench_buffer bench_buffer_create(size_t length);
/* After a failure the buffer is kept, since a transfer that was given up may still be using it. */
void bench_buffer_free(struct bench_buffer buffer);

/* Names one message, so that a stale, misplaced or misdelivered one does not pass. */
struct bench_pattern {
    int source;
    uint32_t iteration;
    uint32_t slot;
};

void bench_fill(unsigned char *bytes, size_t length, struct bench_pattern pattern);
/* Fails the run at the first wrong byte. */
void bench_check(const unsigned char *bytes, size_t length, struct bench_pattern pattern);

/* Adds 32-bit words where the length allows. Otherwise it XORs bytes, whose sums some MPI libraries saturate.
 */
void bench_add(void *sum, const void *addend, size_t length);

#endif
