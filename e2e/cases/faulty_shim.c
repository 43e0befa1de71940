/*
 * Preloaded, it gives rank 1 of stock Open MPI the fault that FAULT names: `progress` swallows the
 * registration of the shared-memory transport's callback, `address` makes each look-up of a peer's TCP
 * address fail, and `crash` ends it with SIGSEGV early in MPI_Init.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef int callback(void);

enum {
    CALLBACK_OFFSET = 272,
};

static int has_fault(const char *name)
{
    const char *rank = getenv("PMIX_RANK");
    const char *fault = getenv("FAULT");
    return rank && fault && strcmp(rank, "1") == 0 && strcmp(fault, name) == 0;
}

static int is_of_shared_memory(callback *function)
{
    Dl_info place;
    void *library =
        dladdr((void *)function, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const char *component = library ? dlsym(library, "mca_btl_vader_component") : NULL;
    if (library && !component)
        component = dlsym(library, "mca_btl_sm_component");
    return component && *(callback *const *)(component + CALLBACK_OFFSET) == function;
}

int opal_progress_register(callback *function)
{
    if (has_fault("progress") && is_of_shared_memory(function))
        return 0;
    return ((int (*)(callback *))dlsym(RTLD_NEXT, "opal_progress_register"))(function);
}

/* The probe comes next, and must see the look-up fail, so the key is spoilt instead of the answer. */
int PMIx_Get(void *process, const char *key, void *info, size_t info_count, void *value)
{
    if (has_fault("crash"))
        raise(SIGSEGV);
    int is_spoilt = has_fault("address") && key && strncmp(key, "btl.tcp", strlen("btl.tcp")) == 0;
    return ((int (*)(void *, const char *, void *, size_t, void *))dlsym(RTLD_NEXT, "PMIx_Get"))(
        process, is_spoilt ? "btl.tcp.spoilt" : key, info, info_count, value);
}
