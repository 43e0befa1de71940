/*
 * The loaded programs and libraries, as their dynamic sections describe them. Both stages of the probe use
 * this in place of dlsym, which an old libc keeps in another library, and which would disturb the program's
 * dlerror.
 */
#ifndef RW_PROBE_ELF_OBJECT_H
#define RW_PROBE_ELF_OBJECT_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rw_code_range {
    uintptr_t from;
    uintptr_t to;
};

struct rw_object {
    const char *path;
    const char *soname;
    uintptr_t base;
    /* All of its segments lie in here. */
    struct rw_code_range range;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash;
    const uint32_t *sysv_hash;
    /* The relocations of data and of the procedure linkage table, without the relative ones. */
    struct {
        const ElfW(Rela) * entries;
        size_t count;
    } relocations[2];
};

/* Returns true to stop. The loader's list is locked meanwhile, so it must not load or unload anything. */
typedef bool rw_object_visitor(const struct rw_object *object, void *context);

/* In the order in which they were loaded. Returns whether the visitor stopped. */
bool rw_objects_visit(rw_object_visitor *visit, void *context);

/* Rises whenever an object is loaded. */
unsigned long long rw_objects_load_count(void);

/* The address that the first object to define the name gives it, or NULL. */
void *rw_objects_find(const char *name);

/* The same among the objects after the one that holds `address`. */
void *rw_objects_find_after(const void *address, const char *name);

/* The default version of the object's own definition, or NULL. */
const ElfW(Sym) * rw_object_symbol(const struct rw_object *object, const char *name);
void *rw_object_find(const struct rw_object *object, const char *name);

size_t rw_object_symbol_count(const struct rw_object *object);
bool rw_object_exports(const struct rw_object *object, size_t symbol);
bool rw_object_imports(const struct rw_object *object, const char *name);

static inline bool rw_code_range_holds(struct rw_code_range range, uintptr_t address)
{
    return address - range.from < range.to - range.from;
}

/* Whether the address is in the code of the stage that asks. The linker defines these two. */
static inline bool rw_is_probe_code(uintptr_t address)
{
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    extern const char __etext[] __attribute__((visibility("hidden")));
    return rw_code_range_holds((struct rw_code_range){(uintptr_t)__ehdr_start, (uintptr_t)__etext}, address);
}

#endif
