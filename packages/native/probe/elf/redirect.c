#include "probe/elf/redirect.h"

#include "probe/elf/patch.h"

#include <stdlib.h>

struct redirection {
    const struct rw_object *library;
    /* By symbol, the address that it had, or 0 where it has not changed. */
    uintptr_t *originals;
    struct rw_patch patch;
    bool is_whole;
};

/* A reference that the loader bound to another definition, or has yet to bind, holds some other address. */
static void rebind(struct redirection *redirection, const struct rw_object *user,
                   const ElfW(Rela) * relocation)
{
    const struct rw_object *library = redirection->library;
    uintptr_t *word = (uintptr_t *)(user->base + relocation->r_offset);
    const ElfW(Sym) *wanted = &user->symbols[ELF64_R_SYM(relocation->r_info)];
    int type = ELF64_ST_TYPE(wanted->st_info);
    uintptr_t bound;
    if (wanted->st_name == 0 || (type != STT_FUNC && type != STT_NOTYPE))
        return;
    __builtin_memcpy(&bound, (const char *)word, sizeof bound);
    const ElfW(Sym) *symbol = rw_code_range_holds(library->range, bound)
                                  ? rw_object_symbol(library, user->names + wanted->st_name)
                                  : NULL;
    if (symbol && redirection->originals[symbol - library->symbols] == bound)
        redirection->is_whole &= (uintptr_t)word % sizeof *word == 0 &&
                                 rw_patch_store(&redirection->patch, word, library->base + symbol->st_value);
}

/* The probe's own calls keep going straight to the C library. */
static bool rebind_all(const struct rw_object *user, void *redirection)
{
    if (rw_code_range_holds(user->range, (uintptr_t)rebind_all))
        return false;
    for (size_t table = 0; table < 2; table++) {
        for (size_t index = 0; index < user->relocations[table].count; index++)
            rebind(redirection, user, &user->relocations[table].entries[index]);
    }
    return false;
}

/* Programs that were built long ago ask for an older version of a name, which is often the same function. */
static void redirect_older_versions(struct redirection *redirection, size_t count)
{
    const struct rw_object *library = redirection->library;
    for (size_t index = 1; library->versions && index < count; index++) {
        ElfW(Sym) *older = &library->symbols[index];
        if (older->st_shndx == SHN_UNDEF || rw_object_exports(library, index))
            continue;
        const ElfW(Sym) *newest = rw_object_symbol(library, library->names + older->st_name);
        if (newest && redirection->originals[newest - library->symbols] == library->base + older->st_value)
            redirection->is_whole &= rw_patch_store(&redirection->patch, &older->st_value, newest->st_value);
    }
}

bool rw_redirect(const struct rw_object *library, rw_redirect_chooser *choose, void *context)
{
    size_t count = rw_object_symbol_count(library);
    struct redirection redirection = {library, calloc(count + 1, sizeof(uintptr_t)), .is_whole = true};
    if (!redirection.originals)
        return false;

    for (size_t index = 1; index < count; index++) {
        ElfW(Sym) *symbol = &library->symbols[index];
        uintptr_t function = library->base + symbol->st_value;
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !rw_object_exports(library, index) ||
            !rw_code_range_holds(library->range, function))
            continue;
        void *replacement = choose(library->names + symbol->st_name, (void *)function, context);
        if (replacement &&
            rw_patch_store(&redirection.patch, &symbol->st_value, (uintptr_t)replacement - library->base))
            redirection.originals[index] = function;
        else if (replacement)
            redirection.is_whole = false;
    }
    redirect_older_versions(&redirection, count);
    rw_objects_visit(rebind_all, &redirection);
    rw_patch_close(&redirection.patch);
    free(redirection.originals);
    return redirection.is_whole;
}

bool rw_is_redirected(const struct rw_object *library, const char *name)
{
    void *function = rw_object_find(library, name);
    return function && !rw_code_range_holds(library->range, (uintptr_t)function);
}
