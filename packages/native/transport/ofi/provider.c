#include "transport/ofi/provider.h"

#ifdef RW_HAS_OFI

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libfabric.so.1"

enum {
    /* Nothing newer is used, so 1.11 to 2.x all serve. */
    API_VERSION = FI_VERSION(1, 11),
    /* Room for the operations of the largest window. */
    CQ_ENTRIES = 4096,
};

/* Never unloaded: providers leave threads and exit handlers behind. */
static bool load(struct rw_provider *provider, struct rw_error *error)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_NODELETE);
    if (!library) {
        rw_fail(
            error, RW_UNAVAILABLE, -1,
            "ofi needs libfabric: install it (libfabric1 on Debian and Ubuntu), or load its module so that "
            "LD_LIBRARY_PATH has it (%s)",
            dlerror());
        return false;
    }
    provider->getinfo = dlsym(library, "fi_getinfo");
    provider->dupinfo = dlsym(library, "fi_dupinfo");
    provider->freeinfo = dlsym(library, "fi_freeinfo");
    provider->open_fabric = dlsym(library, "fi_fabric");
    provider->strerror = dlsym(library, "fi_strerror");
    if (provider->getinfo && provider->dupinfo && provider->freeinfo && provider->open_fabric &&
        provider->strerror)
        return true;
    rw_fail(error, RW_UNAVAILABLE, -1, "the %s that was found is not libfabric", LIBRARY);
    return false;
}

/* The library allocates the hints, since their size is its own version's and not the headers'. */
static int list_offers(struct rw_provider *provider, const struct rw_core_options *options)
{
    struct fi_info *hints = provider->dupinfo(NULL);
    if (!hints)
        return -FI_ENOMEM;
    hints->caps = FI_MSG | FI_TAGGED | (options->between == RW_TRANSPORT_OFI ? FI_REMOTE_COMM : 0);
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    /* All but FI_MR_LOCAL: a provider that needs buffers registered is left to do it itself. */
    hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    hints->fabric_attr->prov_name = options->provider ? strdup(options->provider) : NULL;
    int result = provider->getinfo(API_VERSION, NULL, NULL, 0, hints, &provider->offers);
    provider->freeinfo(hints);
    return result;
}

static struct fi_info *find_offer(struct fi_info *offer, const char *device, const char *provider_name)
{
    for (; offer; offer = offer->next) {
        if (strcmp(offer->domain_attr->name, device) == 0 &&
            (!provider_name || strcmp(offer->fabric_attr->prov_name, provider_name) == 0))
            return offer;
    }
    return NULL;
}

/* libfabric lists its best first. Where that runs on sockets and no peer is on another host, it stays on
 * loopback. */
static bool choose(struct rw_provider *provider, const struct rw_core_options *options,
                   struct rw_error *error)
{
    const char *name = options->provider ? options->provider : "any";
    int result = list_offers(provider, options);
    if (result != 0 || !provider->offers) {
        rw_fail(error, RW_UNAVAILABLE, -1,
                "libfabric has no reliable tagged endpoint here for the provider \"%s\" (%s); "
                "`fi_info -t FI_EP_RDM` lists those that it has",
                name, provider->strerror(-result));
        return false;
    }
    struct fi_info *best = provider->offers;
    if (options->device) {
        provider->info = find_offer(best, options->device, NULL);
    } else {
        bool is_one_host = options->between != RW_TRANSPORT_OFI;
        struct fi_info *loopback = is_one_host ? find_offer(best, "lo", best->fabric_attr->prov_name) : NULL;
        provider->info = loopback ? loopback : best;
    }
    if (!provider->info)
        rw_fail(error, RW_UNAVAILABLE, -1, "libfabric's provider \"%s\" has no device %s; it has %s, for one",
                name, options->device, best->domain_attr->name);
    return provider->info != NULL;
}

static bool succeeded(const struct rw_provider *provider, int result, const char *step,
                      struct rw_error *error)
{
    if (result != 0)
        rw_fail(error, RW_UNAVAILABLE, -1, "libfabric's provider %s on %s failed in %s: %s",
                provider->info->fabric_attr->prov_name, provider->info->domain_attr->name, step,
                provider->strerror(-result));
    return result == 0;
}

#define STEP(function, ...) succeeded(provider, function(__VA_ARGS__), #function, error)

bool rw_provider_open(struct rw_provider *provider, const struct rw_core_options *options,
                      struct rw_error *error)
{
    if (!load(provider, error) || !choose(provider, options, error))
        return false;
    struct fi_info *info = provider->info;
    struct fi_av_attr addresses = {.type = info->domain_attr->av_type, .count = (size_t)options->size};
    struct fi_cq_attr cq = {.size = CQ_ENTRIES, .format = FI_CQ_FORMAT_MSG};
    return STEP(provider->open_fabric, info->fabric_attr, &provider->fabric, NULL) &&
           STEP(fi_domain, provider->fabric, info, &provider->domain, NULL) &&
           STEP(fi_av_open, provider->domain, &addresses, &provider->addresses, NULL) &&
           STEP(fi_cq_open, provider->domain, &cq, &provider->cq, NULL) &&
           STEP(fi_endpoint, provider->domain, info, &provider->endpoint, NULL) &&
           STEP(fi_ep_bind, provider->endpoint, &provider->addresses->fid, 0) &&
           STEP(fi_ep_bind, provider->endpoint, &provider->cq->fid, FI_TRANSMIT | FI_RECV) &&
           STEP(fi_enable, provider->endpoint);
}

bool rw_provider_list(struct rw_provider *provider, struct rw_error *error)
{
    if (!load(provider, error))
        return false;
    list_offers(provider, &(struct rw_core_options){0});
    return true;
}

void rw_provider_close(struct rw_provider *provider)
{
    /* Each object starts with its fid. */
    void *objects[] = {provider->endpoint, provider->cq, provider->addresses, provider->domain,
                       provider->fabric};
    for (size_t index = 0; index < sizeof objects / sizeof *objects; index++) {
        if (objects[index])
            fi_close(objects[index]);
    }
    if (provider->offers)
        provider->freeinfo(provider->offers);
}

#endif
