/*
 * Preloaded, it gives rank 1 of stock Open MPI the fault that FAULT names:
 *
 *   progress  The registration of the shared-memory transport's callback is swallowed.
 *   queue     So is that of the callback that polls libfabric.
 *   address   Each look-up of a peer's TCP address fails.
 *   race      Two threads look up one peer's UCX address at once, and the second gets it garbled.
 *   teardown  UCX's worker is no longer polled once an endpoint is being closed.
 *   crash     It ends with SIGSEGV early in MPI_Init.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int callback(void);

enum {
    CALLBACK_OFFSET = 272,
    INTACT_BYTES = 12,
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

static int is_of_libfabric(callback *function)
{
    Dl_info place;
    return dladdr((void *)function, &place) && strstr(place.dli_fname, "mca_mtl_ofi");
}

int opal_progress_register(callback *function)
{
    if ((has_fault("progress") && is_of_shared_memory(function)) ||
        (has_fault("queue") && is_of_libfabric(function)))
        return 0;
    return ((int (*)(callback *))dlsym(RTLD_NEXT, "opal_progress_register"))(function);
}

/* A pmix_value_t that holds bytes. */
struct value {
    short type;
    unsigned char *bytes;
    size_t size;
};

static int starts_with(const char *key, const char *start)
{
    return key && strncmp(key, start, strlen(start)) == 0;
}

/* The first thread is held, so that a second finds no endpoint and looks the peer up too. That one's address
 * keeps its header and its worker's id. */
static void race(struct value *address)
{
    static int arrivals;
    if (__atomic_add_fetch(&arrivals, 1, __ATOMIC_RELAXED) == 2)
        memset(address->bytes + INTACT_BYTES, 0xff, address->size - INTACT_BYTES);
    while (__atomic_load_n(&arrivals, __ATOMIC_RELAXED) < 2)
        usleep(1000);
}

/* Slurm may cancel the whole step when it loses a rank that has connected to PMIx, so this comes first. */
int orte_init(int *argc, char ***argv, unsigned flags)
{
    if (has_fault("crash"))
        raise(SIGSEGV);
    return ((int (*)(int *, char ***, unsigned))dlsym(RTLD_NEXT, "orte_init"))(argc, argv, flags);
}

/* The probe comes next, and must see the look-up fail, so the key is spoilt instead of the answer. */
int PMIx_Get(void *process, const char *key, void *info, size_t info_count, struct value **value)
{
    int is_spoilt = has_fault("address") && starts_with(key, "btl.tcp");
    int status = ((int (*)(void *, const char *, void *, size_t, void *))dlsym(RTLD_NEXT, "PMIx_Get"))(
        process, is_spoilt ? "btl.tcp.spoilt" : key, info, info_count, value);
    if (status == 0 && has_fault("race") && starts_with(key, "pml.ucx") && gettid() != getpid())
        race(*value);
    return status;
}

static int is_closing;

void *ucp_disconnect_nb(void *endpoint)
{
    is_closing = has_fault("teardown");
    return ((void *(*)(void *))dlsym(RTLD_NEXT, "ucp_disconnect_nb"))(endpoint);
}

unsigned ucp_worker_progress(void *worker)
{
    return is_closing ? 0 : ((unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress"))(worker);
}
