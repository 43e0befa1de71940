/*
 * Puts the probe in front of a library's functions, by changing their addresses in that library's own symbol
 * table in memory. The loader then hands out the probe's, to lazy calls, later libraries and dlsym alike, and
 * by its own rules: what no library defines stays undefined, and a preloaded tool stays in front.
 */
#ifndef RW_PROBE_ELF_REDIRECT_H
#define RW_PROBE_ELF_REDIRECT_H

#include "probe/elf/object.h"

/* Returns what is to stand in front of the function, or NULL to leave it alone. */
typedef void *rw_redirect_chooser(const char *name, void *function, void *context);

/* Also changes the references that are bound already. Returns false if some call may still go past. */
bool rw_redirect(const struct rw_object *library, rw_redirect_chooser *choose, void *context);

bool rw_is_redirected(const struct rw_object *library, const char *name);

#endif
