/*
 * Hints to the compiler and the processor. None changes what a program computes.
 *
 * On the path of a small message, no load may span several recent stores. It would have to wait until all
 * earlier stores are done, and among those is the last frame's, whose cache line is still on its way from the
 * other processor. So fields are set one by one, and values are passed on rather than read back.
 */
#ifndef RW_TRANSPORT_PROCESSOR_H
#define RW_TRANSPORT_PROCESSOR_H

#define RW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* For the path of every small message, whose values must stay in registers. */
#define RW_ALWAYS_INLINE static inline __attribute__((always_inline))

/* Compilers use x86's own instruction for this only when told which processor they build for. */
static inline void rw_prefetch_for_writing(const void *address)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Some tens of nanoseconds in which no load runs ahead. ARM's `yield` takes no time on most processors. */
static inline void rw_pause(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

#endif
