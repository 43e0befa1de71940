#include "transport/ofi/hellos.h"

#ifdef RW_HAS_OFI

#include "transport/connect.h"
#include "transport/ofi/links.h"
#include "transport/ofi/send.h"

static void send_hello(struct rw_ofi_link *link)
{
    struct rw_ofi *ofi = rw_ofi_of(link);
    struct rw_hello hello = link->hello;
    const struct rw_envelope head = {0};
    struct iovec parts[] = {{&hello, sizeof hello},
                            {&ofi->base.listen_address, sizeof ofi->base.listen_address}};
    enum rw_status status = rw_ofi_send_packet(link, &head, sizeof head, parts, 2,
                                               sizeof hello + sizeof ofi->base.listen_address, true);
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

void rw_ofi_dial(struct rw_transport *transport, struct rw_endpoint *endpoint,
                 const struct rw_listen_address *listen_address)
{
    struct rw_ofi_link *link = rw_ofi_link_to((struct rw_ofi *)transport, endpoint->peer, listen_address);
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
    enum rw_decision decision = rw_connect_check_hello(&ofi->base, hello, NULL);
    struct rw_ofi_link *link =
        decision == RW_DECISION_DROP ? NULL : rw_ofi_link_to(ofi, hello->source, &packet->listen_address);
    if (!link)
        return;
    if (decision == RW_DECISION_ACCEPT)
        link->peer_secret = hello->source_secret;
    if (hello->kind == RW_HELLO_REQUEST) {
        link->hello = rw_connect_reply(ofi->base.core, hello, decision);
        send_hello(link);
    }
    if (decision == RW_DECISION_ACCEPT && link->base.endpoint->state != RW_ENDPOINT_ENDED)
        rw_connect_establish(&link->base, hello);
}

#endif
