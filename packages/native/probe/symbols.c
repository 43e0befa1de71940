#include "probe/symbols.h"

#include "telemetry/segment.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct object_search {
    int skip;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *context)
{
    struct object_search *search = context;
    (void)size;
    if (search->skip-- > 0)
        return 0;
    rw_copy_text(search->path, sizeof search->path, object->dlpi_name);
    return 1;
}

static bool is_in_probe(const void *address)
{
    static const char marker;
    Dl_info own;
    Dl_info other;
    return dladdr(&marker, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

static void *find_in(void *scope, const char *name, const char *version)
{
    void *symbol = version ? dlvsym(scope, name, version) : NULL;
    if (!symbol)
        symbol = dlsym(scope, name);
    return symbol && !is_in_probe(symbol) ? symbol : NULL;
}

/* In a loaded object, and what it depends on. */
static void *find_from(const char *path, const char *name, const char *version)
{
    void *object = path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = object ? find_in(object, name, version) : NULL;
    if (object)
        dlclose(object);
    return symbol;
}

/* Python opens MPI with RTLD_LOCAL, out of RTLD_NEXT's sight. dlopen is not safe inside dl_iterate_phdr. */
static void *search_loaded_objects(const char *name, const char *version)
{
    for (int index = 1;; index++) {
        struct object_search search = {.skip = index};
        if (!dl_iterate_phdr(copy_path, &search))
            return NULL;
        void *symbol = find_from(search.path, name, version);
        if (symbol)
            return symbol;
    }
}

void *rw_symbol_next(const char *name)
{
    int saved_errno = errno;
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol) {
        symbol = search_loaded_objects(name, NULL);
        /* The program must not find the probe's failed look-ups in its own dlerror. */
        dlerror();
    }
    errno = saved_errno;
    return symbol;
}

void rw_symbol_missing(const char *name)
{
    dprintf(STDERR_FILENO,
            "%s: %s was called, but no loaded library defines it (seen by the rankwatch probe)\n",
            program_invocation_short_name, name);
    _exit(127);
}

static int copy_unloads(struct dl_phdr_info *object, size_t size, void *unloads)
{
    (void)size;
    *(unsigned long long *)unloads = object->dlpi_subs;
    return 1;
}

struct caller_search {
    uintptr_t caller;
    struct rw_symbol_memo *memo;
    char path[PATH_MAX];
};

static int match_caller(struct dl_phdr_info *object, size_t size, void *context)
{
    struct caller_search *search = context;
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
        uintptr_t from = object->dlpi_addr + part->p_vaddr;
        if (part->p_type != PT_LOAD || search->caller - from >= part->p_memsz)
            continue;
        search->memo->from = from;
        search->memo->to = from + part->p_memsz;
        rw_copy_text(search->path, sizeof search->path, object->dlpi_name);
        return 1;
    }
    return 0;
}

/* After a tail call the caller seems to be some other library, and then any definition has to do. */
__attribute__((cold, noinline)) static void look_up(struct rw_symbol_memo *memo, const char *name,
                                                    const char *version, uintptr_t caller)
{
    int saved_errno = errno;
    memo->from = 0;
    memo->to = UINTPTR_MAX;
    memo->function = find_in(RTLD_NEXT, name, version);
    struct caller_search search = {.caller = caller, .memo = memo};
    if (!memo->function && dl_iterate_phdr(match_caller, &search))
        memo->function = find_from(search.path, name, version);
    if (!memo->function)
        memo->function = search_loaded_objects(name, version);
    if (!memo->function)
        rw_symbol_missing(name);
    dlerror();
    errno = saved_errno;
}

void *rw_symbol_for(struct rw_symbol_memo *memo, const char *name, const char *version, const void *caller)
{
    unsigned long long unloads = 0;
    dl_iterate_phdr(copy_unloads, &unloads);
    if (unloads != memo->unloads || (uintptr_t)caller < memo->from || (uintptr_t)caller >= memo->to)
        look_up(memo, name, version, (uintptr_t)caller);
    memo->unloads = unloads;
    return memo->function;
}

void rw_symbol_describe(const void *function, char *text, size_t text_bytes)
{
    Dl_info place;
    if (!dladdr(function, &place))
        snprintf(text, text_bytes, "%p", function);
    else if (place.dli_sname && place.dli_saddr == function)
        snprintf(text, text_bytes, "%s", place.dli_sname);
    else
        snprintf(text, text_bytes, "%s+%#tx", basename(place.dli_fname),
                 (const char *)function - (const char *)place.dli_fbase);
}
