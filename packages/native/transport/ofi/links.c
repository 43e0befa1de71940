#include "transport/ofi/links.h"

#ifdef RW_HAS_OFI

#include "transport/connect.h"
#include "transport/endpoint.h"

#include <stdlib.h>
#include <string.h>

static void describe(const struct rw_ofi *ofi, const unsigned char *name, char *text, size_t text_bytes)
{
    char whole[256] = "";
    fi_av_straddr(ofi->provider.addresses, name, whole, &(size_t){sizeof whole - 1});
    const char *after_scheme = strstr(whole, "://");
    rw_copy_text(text, text_bytes, after_scheme ? after_scheme + 3 : whole);
}

struct rw_ofi_link *rw_ofi_link_to(struct rw_ofi *ofi, int32_t peer,
                                   const struct rw_listen_address *listen_address)
{
    if (ofi->links[peer])
        return ofi->links[peer];
    /* The provider reads as far as its format says, and a name that is text must end. */
    _Alignas(8) unsigned char name[2 * RW_LISTEN_ADDRESS_BYTES + 8] = {0};
    memcpy(name, listen_address->bytes, RW_LISTEN_ADDRESS_BYTES);
    struct rw_ofi_link *link = calloc(1, sizeof *link);
    if (!link || fi_av_insert(ofi->provider.addresses, name, 1, &link->address, 0, NULL) != 1) {
        free(link);
        return NULL;
    }
    link->base.transport = &ofi->base;
    link->base.endpoint = ofi->base.core->endpoints[peer];
    describe(ofi, ofi->base.listen_address.bytes, link->base.ends.local, sizeof link->base.ends.local);
    describe(ofi, name, link->base.ends.remote, sizeof link->base.ends.remote);
    link->next = ofi->first_link;
    ofi->first_link = link;
    ofi->links[peer] = link;
    return link;
}

enum rw_status rw_ofi_fail_link(struct rw_ofi_link *link, int code)
{
    struct rw_endpoint *endpoint = link->base.endpoint;
    const char *cause = rw_ofi_of(link)->provider.strerror(code);
    link->hello.kind = 0;
    if (endpoint->state == RW_ENDPOINT_CONNECTED)
        rw_endpoint_fail(endpoint, RW_PEER_LOST, "is lost: ofi to %s: %s", link->base.ends.remote, cause);
    else if (endpoint->state == RW_ENDPOINT_DIALING || endpoint->state == RW_ENDPOINT_ASKED)
        rw_connect_failed(endpoint, &link->base.ends, code, cause);
    return RW_PEER_LOST;
}

#endif
