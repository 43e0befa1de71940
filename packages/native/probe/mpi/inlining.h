/* What the compiler is told, so that the copies in frequent.c take few instructions. */
#ifndef RW_PROBE_MPI_INLINING_H
#define RW_PROBE_MPI_INLINING_H

#include <stdbool.h>
#include <stdint.h>

/* For the handlers that frequent.c copies. In a copy, all that the call's row does not need falls away. */
#define RW_SPECIALISED static inline __attribute__((always_inline))
#define RW_LIKELY(condition) __builtin_expect(!!(condition), true)
#define RW_UNLIKELY(condition) __builtin_expect(!!(condition), false)

/* Makes the compiler keep an address as it is, where it would work it out anew for each field. */
#define RW_KEEP(pointer) __asm__("" : "+r"(pointer))
/* Makes the compiler forget what it knows of memory, so that a common branch keeps nothing for a rare one. */
#define RW_RELOAD() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/*
 * Reads a word that another thread may be storing, and orders nothing. A compiler can fold a plain read into
 * a comparison, and never does so with an atomic one.
 */
RW_SPECIALISED uint64_t rw_peek(const uint64_t *word)
{
#ifdef __SANITIZE_THREAD__
    return __atomic_load_n(word, __ATOMIC_RELAXED);
#else
    return *word;
#endif
}

#endif
