/*
 * A redirected function has its address in the probe. Programs ask dladdr which library a function is in, to
 * open that again or to find files beside it, and must get the library whose symbol has that address.
 */
#include "probe/elf/object.h"
#include "probe/layer.h"

#include <dlfcn.h>

struct owner {
    uintptr_t function;
    /* Any address that does lie in the library. */
    const void *inside;
    const ElfW(Sym) * symbol;
    const char *name;
};

/* Of several names, the first in the table, as the loader chooses. */
static bool match_symbol(const struct rw_object *object, void *context)
{
    struct owner *owner = context;
    size_t count = rw_code_range_holds(object->range, owner->function) ? 0 : rw_object_symbol_count(object);
    for (const ElfW(Sym) *symbol = object->symbols; symbol < object->symbols + count; symbol++) {
        if (symbol->st_shndx == SHN_UNDEF || object->base + symbol->st_value != owner->function)
            continue;
        owner->inside = (const void *)object->range.from;
        owner->symbol = symbol;
        owner->name = object->names + symbol->st_name;
        return true;
    }
    return false;
}

static struct owner find_owner(const void *address)
{
    struct owner owner = {.function = (uintptr_t)address, .inside = address};
    if (rw_is_probe_code(owner.function))
        rw_objects_visit(match_symbol, &owner);
    return owner;
}

static int name_function(int is_found, const struct owner *owner, Dl_info *info)
{
    if (is_found && owner->symbol) {
        info->dli_sname = owner->name;
        info->dli_saddr = (void *)owner->function;
    }
    return is_found;
}

RW_WRAPPER(int, dladdr, const void *address, Dl_info *info)
{
    struct owner owner = find_owner(address);
    return name_function(next_dladdr(owner.inside, info), &owner, info);
}

RW_WRAPPER(int, dladdr1, const void *address, Dl_info *info, void **extra, int flags)
{
    struct owner owner = find_owner(address);
    int is_found = next_dladdr1(owner.inside, info, extra, flags);
    if (is_found && owner.symbol && flags == RTLD_DL_SYMENT)
        *extra = (void *)owner.symbol;
    return name_function(is_found, &owner, info);
}

/* libdl before glibc 2.34, and libc since. */
const struct rw_layer rw_layer_dladdr = {"dlinfo",
                                         (const struct rw_hook[]){RW_HOOK(dladdr), RW_HOOK(dladdr1), {0}}};
