/* The second stage's entry: wraps MPI, and then the layers below it, as their libraries are loaded. */
#include "probe/elf/redirect.h"
#include "probe/layer.h"
#include "probe/mpi/wrap.h"
#include "probe/stages.h"

#include <string.h>

static bool is_wrapped(const struct rw_object *object, void *context)
{
    const struct rw_layer *layer = context;
    if (!rw_object_symbol(object, layer->anchor))
        return false;
    for (const struct rw_hook *hook = layer->hooks; hook->name; hook++) {
        if (rw_is_redirected(object, hook->name))
            return true;
    }
    return false;
}

static void *choose_hook(const char *name, void *function, void *context)
{
    const struct rw_hook *hook = ((const struct rw_layer *)context)->hooks;
    while (hook->name && strcmp(hook->name, name) != 0)
        hook++;
    if (hook->name)
        memcpy(hook->next, &function, sizeof function);
    return hook->wrapper;
}

static bool wrap_layer(const struct rw_object *object, void *layer)
{
    if (!rw_object_symbol(object, ((const struct rw_layer *)layer)->anchor))
        return false;
    rw_redirect(object, choose_hook, layer);
    return true;
}

static void wrap_once(const struct rw_layer *layer)
{
    if (!rw_objects_visit(is_wrapped, (void *)layer))
        rw_objects_visit(wrap_layer, (void *)layer);
}

void rankwatch_probe_scan(bool is_starting)
{
#define LAYER_ADDRESS(name) &rw_layer_##name,
    static const struct rw_layer *const LAYERS[] = {RW_LAYERS(LAYER_ADDRESS) NULL};
    wrap_once(&rw_layer_dladdr);
    if (!rw_mpi_wrap(is_starting))
        return;
    for (const struct rw_layer *const *layer = LAYERS; *layer; layer++)
        wrap_once(*layer);
}
