#include "bench/buffer.h"

#include "bench/report.h"

#include <string.h>
#include <sys/mman.h>

struct bench_buffer bench_buffer_create(size_t length)
{
    struct bench_buffer buffer = {.length = length > 0 ? length : 1};
    if (bench_failure.has_failed)
        return buffer;
    void *bytes = mmap(NULL, buffer.length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        bench_fail(-1, "there is no memory for a buffer of %zu bytes", length);
    else
        buffer.bytes = memset(bytes, 0, buffer.length);
    return buffer;
}

void bench_buffer_free(struct bench_buffer buffer)
{
    if (buffer.bytes && !bench_failure.has_failed)
        munmap(buffer.bytes, buffer.length);
}

static uint64_t scramble(uint64_t value)
{
    value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return value ^ (value >> 29);
}

static uint64_t seed_of(struct bench_pattern pattern)
{
    return scramble(scramble(scramble((uint64_t)pattern.source) + pattern.iteration) + pattern.slot);
}

void bench_fill(unsigned char *bytes, size_t length, struct bench_pattern pattern)
{
    uint64_t seed = seed_of(pattern);
    size_t offset = 0;
    for (; offset + sizeof seed <= length; offset += sizeof seed)
        memcpy(bytes + offset, &(uint64_t){scramble(seed + offset)}, sizeof seed);
    memcpy(bytes + offset, &(uint64_t){scramble(seed + offset)}, length - offset);
}

void bench_check(const unsigned char *bytes, size_t length, struct bench_pattern pattern)
{
    uint64_t seed = seed_of(pattern);
    size_t offset = 0;
    while (offset + sizeof seed <= length &&
           memcmp(bytes + offset, &(uint64_t){scramble(seed + offset)}, sizeof seed) == 0)
        offset += sizeof seed;

    uint64_t word = scramble(seed + offset);
    for (const unsigned char *expected = (const unsigned char *)&word; offset < length;
         offset++, expected++) {
        if (bytes[offset] != *expected) {
            bench_fail(pattern.source,
                       "byte %zu of a message of %zu bytes from rank %d is 0x%02x, not 0x%02x", offset,
                       length, pattern.source, bytes[offset], *expected);
            return;
        }
    }
}

/* A fixed count lets the compiler vectorise the loop at -O2. */
static void add_block(uint32_t *restrict sum, const uint32_t *restrict addend)
{
    for (int index = 0; index < 16; index++)
        sum[index] += addend[index];
}

void bench_add(void *sum, const void *addend, size_t length)
{
    if (length % sizeof(uint32_t) != 0) {
        for (size_t index = 0; index < length; index++)
            ((unsigned char *)sum)[index] ^= ((const unsigned char *)addend)[index];
        return;
    }
    size_t count = length / sizeof(uint32_t);
    size_t index = 0;
    for (; index + 16 <= count; index += 16)
        add_block((uint32_t *)sum + index, (const uint32_t *)addend + index);
    for (; index < count; index++)
        ((uint32_t *)sum)[index] += ((const uint32_t *)addend)[index];
}
