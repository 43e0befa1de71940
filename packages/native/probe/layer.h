/* A library below MPI, and the functions of it that the probe stands in front of. */
#ifndef RW_PROBE_LAYER_H
#define RW_PROBE_LAYER_H

#include <stddef.h>

struct rw_hook {
    const char *name;
    void *wrapper;
    /* Gets the library's function, before the wrapper can be called. */
    void *next;
};

/* Of several copies in one process, the first is watched. Another takes its place once it is unloaded. */
struct rw_layer {
    /* A function that the library defines, and that a tool in front of it would not. */
    const char *anchor;
    /* Ends with a name of NULL. */
    const struct rw_hook *hooks;
};

/* Declares the wrapper `wrap_NAME`, and `next_NAME` for the library's function. */
#define RW_WRAPPER(type, name, ...)          \
    static type (*next_##name)(__VA_ARGS__); \
    static type wrap_##name(__VA_ARGS__)

#define RW_HOOK(name)                    \
    {                                    \
#name, wrap_##name, &next_##name \
    }

/* clang-format off */
#define RW_LAYERS(LAYER) \
    LAYER(sockets) LAYER(old_sockets) LAYER(pmi) LAYER(old_pmi) LAYER(pmix) LAYER(opal) LAYER(ofi) \
    LAYER(ucp_workers) LAYER(ucp_endpoints) LAYER(ucp_closing) LAYER(uct) LAYER(ucs) LAYER(verbs) \
    LAYER(rdmacm) LAYER(jumps) LAYER(old_jumps)
/* clang-format on */

#define RW_DECLARE_LAYER(name) extern const struct rw_layer rw_layer_##name;
RW_LAYERS(RW_DECLARE_LAYER)

/* Wanted wherever anything is redirected, even in a process that is not watched. */
RW_DECLARE_LAYER(dladdr)

/* The C library. Before glibc 2.34, libpthread came first with equal copies of the calls that can block. */
#define RW_ANCHOR_LIBC "gnu_get_libc_version"
#define RW_ANCHOR_LIBPTHREAD "__pthread_get_minstack"

#endif
