#include "probe/elf/patch.h"

#include "probe/elf/object.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * The kernel adds 0 to the word, and fails where that would fault. The program headers would not do: other
 * tools make pages writable, and count on their staying so.
 */
static bool is_writable(uintptr_t *word)
{
    uint32_t nobody = 0;
    return syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 1)) >= 0;
}

struct search {
    uintptr_t address;
    int protection;
};

/* Older linkers put the symbol table on the same pages as code, which other threads may be running. */
static bool find_protection(const struct rw_object *object, void *context)
{
    struct search *search = context;
    for (const ElfW(Phdr) *part = object->segments; part < object->segments + object->segment_count; part++) {
        if (part->p_type == PT_LOAD && search->address - (object->base + part->p_vaddr) < part->p_memsz)
            search->protection = PROT_READ | (part->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return search->protection != 0;
}

void rw_patch_close(struct rw_patch *patch)
{
    if (patch->protection)
        mprotect((void *)patch->page, (size_t)getpagesize(), patch->protection);
    *patch = (struct rw_patch){0};
}

bool rw_patch_store(struct rw_patch *patch, uintptr_t *word, uintptr_t value)
{
    uintptr_t page = (uintptr_t)word & -(uintptr_t)getpagesize();
    if (page != patch->page) {
        struct search search = {.address = (uintptr_t)word};
        rw_patch_close(patch);
        if (!is_writable(word) &&
            (!rw_objects_visit(find_protection, &search) ||
             mprotect((void *)page, (size_t)getpagesize(), search.protection | PROT_WRITE) != 0))
            return false;
        *patch = (struct rw_patch){page, search.protection};
    }
    /* Whoever calls the new function finds all that was prepared for it. */
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    return true;
}

struct store {
    uintptr_t *word;
    uintptr_t value;
    bool is_done;
};

static bool store_locked(const struct rw_object *object, void *context)
{
    struct store *store = context;
    struct rw_patch patch = {0};
    (void)object;
    store->is_done = rw_patch_store(&patch, store->word, store->value);
    rw_patch_close(&patch);
    return true;
}

bool rw_patch_word(uintptr_t *word, uintptr_t value)
{
    struct store store = {word, value, false};
    rw_objects_visit(store_locked, &store);
    return store.is_done;
}
