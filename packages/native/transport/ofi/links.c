/* Handshakes over the fabric itself, so that a peer is reachable only if the fabric reaches it. */
#include "transport/ofi/ofi.h"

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

/* A peer keeps one link through all attempts. Returns NULL if the provider does not take the address. */
static struct rw_ofi_link *link_to(struct rw_ofi *ofi, int32_t peer, const struct rw_place *place)
{
    if (ofi->links[peer])
        return ofi->links[peer];
    /* The provider reads as far as its format says, and a name that is text must end. */
    _Alignas(8) unsigned char name[2 * RW_PLACE_BYTES + 8] = {0};
    memcpy(name, place->bytes, RW_PLACE_BYTES);
    struct rw_ofi_link *link = calloc(1, sizeof *link);
    if (!link || fi_av_insert(ofi->provider.addresses, name, 1, &link->address, 0, NULL) != 1) {
        free(link);
        return NULL;
    }
    link->base.transport = &ofi->base;
    link->base.endpoint = ofi->base.core->endpoints[peer];
    describe(ofi, ofi->base.place.bytes, link->base.ends.local, sizeof link->base.ends.local);
    describe(ofi, name, link->base.ends.remote, sizeof link->base.ends.remote);
    link->next = ofi->first_link;
    ofi->first_link = link;
    ofi->links[peer] = link;
    return link;
}

static void send_hello(struct rw_ofi_link *link)
{
    struct rw_ofi *ofi = rw_ofi_of(link);
    struct rw_hello hello = link->hello;
    const struct rw_envelope head = {0};
    struct iovec parts[] = {{&hello, sizeof hello}, {&ofi->base.place, sizeof ofi->base.place}};
    enum rw_status status =
        rw_ofi_send_packet(link, &head, sizeof head, parts, 2, sizeof hello + sizeof ofi->base.place, true);
    if (status == RW_AGAIN) {
        ofi->has_unsent_hellos = true;
        return;
    }
    link->hello.kind = 0;
    if (status == RW_OK && hello.kind == RW_HELLO_REQUEST)
        rw_connect_asked(link->base.endpoint, &link->base.ends);
}

void rw_ofi_send_hellos(struct rw_ofi *ofi)
{
    ofi->has_unsent_hellos = false;
    for (struct rw_ofi_link *link = ofi->first_link; link; link = link->next) {
        if (link->hello.kind)
            send_hello(link);
    }
}

void rw_ofi_dial(struct rw_transport *transport, struct rw_endpoint *endpoint, const struct rw_place *place)
{
    struct rw_ofi_link *link = link_to((struct rw_ofi *)transport, endpoint->peer, place);
    if (!link) {
        rw_connect_failed(endpoint, NULL, FI_EADDRNOTAVAIL, "the provider does not take its address");
        return;
    }
    link->hello = rw_connect_request(endpoint);
    send_hello(link);
}

void rw_ofi_abandon(struct rw_transport *transport, struct rw_endpoint *endpoint)
{
    ((struct rw_ofi *)transport)->links[endpoint->peer]->hello.kind = 0;
}

void rw_ofi_take_hello(struct rw_ofi *ofi, const struct rw_packet *packet)
{
    const struct rw_hello *hello = &packet->hello;
    enum rw_verdict verdict = rw_connect_judge(&ofi->base, hello, NULL);
    struct rw_ofi_link *link =
        verdict == RW_VERDICT_DROP ? NULL : link_to(ofi, hello->source, &packet->place);
    if (!link)
        return;
    if (verdict == RW_VERDICT_ACCEPT)
        link->peer_secret = hello->source_secret;
    if (hello->kind == RW_HELLO_REQUEST) {
        link->hello = rw_connect_reply(ofi->base.core, hello, verdict);
        send_hello(link);
    }
    if (verdict == RW_VERDICT_ACCEPT && link->base.endpoint->state != RW_ENDPOINT_ENDED)
        rw_connect_establish(&link->base, hello);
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
