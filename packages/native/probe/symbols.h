/* Finds the functions that the probe stands in front of. */
#ifndef RW_PROBE_SYMBOLS_H
#define RW_PROBE_SYMBOLS_H

#define RW_EXPORT __attribute__((visibility("default")))

/* The definition that would have been used without the probe, also in a library that was opened privately. */
void *rw_symbol_next(const char *name);

/* As the dynamic linker would for a function that no library defines: says so, and ends the process. */
_Noreturn void rw_symbol_missing(const char *name);

#endif
