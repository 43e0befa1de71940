/* Finds the functions that the probe stands in front of. */
#ifndef RW_PROBE_SYMBOLS_H
#define RW_PROBE_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

#define RW_EXPORT __attribute__((visibility("default")))

/* The probe is loaded at start-up, so its thread-local variables need no look-up. */
#define RW_PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* The definition that would have been used without the probe, also in a library that was opened privately. */
void *rw_symbol_next(const char *name);

/* As the dynamic linker would for a function that no library defines: says so, and ends the process. */
_Noreturn void rw_symbol_missing(const char *name);

/* What was found, for callers in this range, until another library is unloaded. */
struct rw_symbol_memo {
    void *function;
    uintptr_t from;
    uintptr_t to;
    unsigned long long unloads;
};

/*
 * For the libraries below MPI, which come and go, and of which a process may hold private copies: the
 * definition that this caller would have got. `version` may be NULL.
 */
void *rw_symbol_for(struct rw_symbol_memo *memo, const char *name, const char *version, const void *caller);

/* In an exported function, declares `next` as the one that it stands in front of. */
#define RW_FIND_NEXT(name, version)                  \
    static RW_PER_THREAD struct rw_symbol_memo memo; \
    __typeof__(name) *next =                         \
        (__typeof__(name) *)rw_symbol_for(&memo, #name, version, __builtin_return_address(0))

/* A function's name, or else its file and the offset in it. */
void rw_symbol_describe(const void *function, char *text, size_t text_bytes);

#endif
