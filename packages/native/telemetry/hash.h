/* Hashes that come out the same in every process, so that ranks agree on identities without talking. */
#ifndef RW_TELEMETRY_HASH_H
#define RW_TELEMETRY_HASH_H

#include <stddef.h>
#include <stdint.h>

/* 2^64 divided by the golden ratio. */
#define RW_HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t rw_hash_add(uint64_t hash, uint64_t value)
{
    uint64_t mixed = (hash + 1) * RW_HASH_MULTIPLIER;
    mixed = ((mixed ^ (mixed >> 32)) + value) * RW_HASH_MULTIPLIER;
    return mixed ^ (mixed >> 29);
}

static inline uint64_t rw_hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t index = 0; index < length; index++)
        hash = rw_hash_add(hash, ((const unsigned char *)bytes)[index]);
    return hash;
}

/* For the hottest paths: the multiplier fits the instruction. The low 32 bits tell handles apart. */
static inline uint32_t rw_hash_index32(uint32_t key, uint32_t size)
{
    return (key * (uint32_t)(RW_HASH_MULTIPLIER >> 32)) >> (32 - __builtin_ctz(size));
}

/* One multiplication. In both, `size` is a power of two. */
static inline uint32_t rw_hash_index(uint64_t key, uint32_t size)
{
    return (uint32_t)((key * RW_HASH_MULTIPLIER) >> (64 - __builtin_ctz(size)));
}

#endif
