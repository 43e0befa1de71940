#include "transport/ofi/bulk.h"

#ifdef RW_HAS_OFI

#include "transport/completion.h"
#include "transport/ofi/links.h"
#include "transport/outbound.h"
#include "transport/rendezvous.h"

#include <stdlib.h>

static struct rw_ofi_operation *create(struct rw_ofi_link *link, enum rw_ofi_role role, size_t length,
                                       struct rw_transfer *transfer)
{
    struct rw_ofi *ofi = rw_ofi_of(link);
    struct rw_ofi_operation *operation =
        length <= ofi->provider.info->ep_attr->max_msg_size ? calloc(1, sizeof *operation) : NULL;
    if (!operation)
        return NULL;
    operation->role = role;
    operation->link = link;
    operation->transfer = transfer;
    operation->length = length;
    return operation;
}

static void keep(struct rw_ofi *ofi, struct rw_ofi_operation *operation)
{
    operation->next = ofi->bulk;
    operation->previous = &ofi->bulk;
    if (ofi->bulk)
        ofi->bulk->previous = &operation->next;
    ofi->bulk = operation;
}

/* The handle is the tag: never 0, not one that a stranger would guess, and within the 47 bits that all
 * providers have. */
uint64_t rw_ofi_expose(struct rw_link *link, struct iovec into, struct rw_transfer *receive)
{
    struct rw_ofi *ofi = (struct rw_ofi *)link->transport;
    uint64_t tag = (((ofi->base.core->address.secret >> 20) + ++ofi->exposed_count) << 1 | 1) &
                   ((UINT64_C(1) << 47) - 1);
    struct rw_ofi_operation *operation =
        create((struct rw_ofi_link *)link, RW_OFI_BULK_IN, into.iov_len, receive);
    if (!operation || fi_trecv(ofi->provider.endpoint, into.iov_base, into.iov_len, NULL, FI_ADDR_UNSPEC, tag,
                               0, operation) != 0) {
        free(operation);
        return 0;
    }
    rw_queue_enter(ofi->counters);
    keep(ofi, operation);
    receive->stage = RW_RECEIVE_EXPOSED;
    return tag;
}

/* Never RW_UNAVAILABLE: the peer's tagged receive is posted, and only this can complete it. */
enum rw_status rw_ofi_write(struct rw_link *base, uint64_t handle, struct iovec from,
                            struct rw_transfer *send)
{
    struct rw_ofi_link *link = (struct rw_ofi_link *)base;
    struct rw_ofi *ofi = rw_ofi_of(link);
    struct rw_ofi_operation *operation = create(link, RW_OFI_BULK_OUT, from.iov_len, send);
    if (!operation)
        return rw_ofi_fail_link(link, FI_ENOMEM);
    enum rw_status status = rw_ofi_posted(link, fi_tsend(ofi->provider.endpoint, from.iov_base, from.iov_len,
                                                         NULL, link->address, handle, operation));
    if (status != RW_OK) {
        free(operation);
        return status;
    }
    keep(ofi, operation);
    return RW_PENDING;
}

void rw_ofi_end_bulk(struct rw_ofi_operation *operation, size_t received_bytes, int code)
{
    struct rw_ofi_operation ended = *operation;
    *ended.previous = ended.next;
    if (ended.next)
        ended.next->previous = ended.previous;
    free(operation);
    if (!ended.transfer)
        return;
    if (code || (ended.role == RW_OFI_BULK_IN && received_bytes != ended.length))
        rw_ofi_fail_link(ended.link, code ? code : FI_ETRUNC);
    else if (ended.role == RW_OFI_BULK_IN)
        rw_rendezvous_received(ended.transfer);
    else
        rw_outbound_settle(ended.transfer);
}

void rw_ofi_cancel_bulk(struct rw_ofi_link *link)
{
    struct rw_ofi *ofi = rw_ofi_of(link);
    for (struct rw_ofi_operation *operation = ofi->bulk; operation; operation = operation->next) {
        if (operation->link != link)
            continue;
        operation->transfer = NULL;
        if (operation->role == RW_OFI_BULK_IN)
            fi_cancel(&ofi->provider.endpoint->fid, operation);
    }
}

#endif
