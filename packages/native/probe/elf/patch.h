/* Stores to words of loaded objects that may be read-only, and leaves each page's protection as it was. */
#ifndef RW_PROBE_ELF_PATCH_H
#define RW_PROBE_ELF_PATCH_H

#include <stdbool.h>
#include <stdint.h>

/* Keeps one page open for the stores that follow. All zeroes has none open. */
struct rw_patch {
    uintptr_t page;
    /* What to restore, or 0 where the page was writable. */
    int protection;
};

/*
 * Returns false, and changes nothing, where the system refuses. A thread that reads the word sees it whole.
 * For use inside rw_objects_visit, whose lock keeps two threads from opening and closing one page at once.
 */
bool rw_patch_store(struct rw_patch *patch, uintptr_t *word, uintptr_t value);
void rw_patch_close(struct rw_patch *patch);

/* One store, from anywhere. */
bool rw_patch_word(uintptr_t *word, uintptr_t value);

#endif
