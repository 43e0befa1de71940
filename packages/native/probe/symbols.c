#include "probe/symbols.h"

#include "telemetry/segment.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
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

/* Python opens MPI with RTLD_LOCAL, out of RTLD_NEXT's sight. dlopen is not safe inside dl_iterate_phdr. */
static void *search_loaded_objects(const char *name)
{
    for (int index = 1;; index++) {
        struct object_search search = {.skip = index};
        if (!dl_iterate_phdr(copy_path, &search))
            return NULL;
        void *object = search.path[0] ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!object)
            continue;
        void *symbol = dlsym(object, name);
        dlclose(object);
        if (symbol && !is_in_probe(symbol))
            return symbol;
    }
}

void *rw_symbol_next(const char *name)
{
    int saved_errno = errno;
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol) {
        symbol = search_loaded_objects(name);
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
