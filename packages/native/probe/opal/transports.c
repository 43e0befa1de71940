#include "probe/opal/transports.h"

#include "probe/elf/object.h"
#include "probe/mpi/abi.h"

#include <dlfcn.h>
#include <stdio.h>

/* These are as in release builds of Open MPI 4 and 5. A debug build's objects start differently. */
struct class
{
    const char *name;
    rw_word unused[6];
    size_t object_bytes;
};

struct item {
    const struct class *class;
    rw_word references;
    const struct item *next;
    const struct item *previous;
    rw_word is_free;
};

struct list {
    const struct class *class;
    rw_word references;
    struct item sentinel;
};

struct component {
    char versions[40];
    char framework[32];
    char framework_versions[12];
    char name[64];
    char unused[124];
    rw_opal_callback *progress;
};
_Static_assert(offsetof(struct component, progress) == 272, "a BTL's callback is where Open MPI has it");

struct selected_module {
    struct item item;
    const struct component *component;
};

static bool is_open_mpi(void)
{
    return strstr(rw_mpi_abi.name, "Open MPI") != NULL;
}

/* It is the exported component of its name, and any callback is in the same file. */
static bool is_btl(const struct component *component)
{
    Dl_info place;
    Dl_info callback;
    char symbol[96];
    if (!dladdr(component, &place) || place.dli_saddr != component || !place.dli_sname)
        return false;
    snprintf(symbol, sizeof symbol, "mca_btl_%.63s_component", component->name);
    return strcmp(place.dli_sname, symbol) == 0 &&
           (!component->progress ||
            (dladdr((const void *)component->progress, &callback) && callback.dli_fbase == place.dli_fbase));
}

int rw_opal_list_transports(struct rw_opal_transport transports[static RW_OPAL_MAX_TRANSPORTS])
{
    const struct list *modules = is_open_mpi() ? rw_objects_find("mca_btl_base_modules_initialized") : NULL;
    const struct class *item_class = modules ? rw_objects_find("opal_list_item_t_class") : NULL;
    if (!item_class || modules->class != rw_objects_find("opal_list_t_class") ||
        item_class->object_bytes != sizeof(struct item))
        return 0;

    int count = 0;
    const struct item *item = modules->sentinel.next;
    for (int seen = 0; item && item != &modules->sentinel && seen < RW_OPAL_MAX_TRANSPORTS; seen++) {
        const struct component *component = ((const struct selected_module *)item)->component;
        if (is_btl(component))
            transports[count++] = (struct rw_opal_transport){component->name, component->progress};
        item = item->next;
    }
    return count;
}

enum rw_opal_pml rw_opal_selected_pml(void)
{
    const struct component *pml = is_open_mpi() ? rw_objects_find("mca_pml_base_selected_component") : NULL;
    if (!pml || memcmp(pml->framework, "pml", sizeof "pml") != 0)
        return RW_OPAL_PML_UNKNOWN;
    return memcmp(pml->name, "ob1", sizeof "ob1") == 0 ? RW_OPAL_PML_OB1 : RW_OPAL_PML_OTHER;
}
