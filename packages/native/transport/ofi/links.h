/* A peer's link: making it, and failing it. */
#ifndef RW_TRANSPORT_OFI_LINKS_H
#define RW_TRANSPORT_OFI_LINKS_H

#include "transport/ofi/state.h"

#ifdef RW_HAS_OFI

/* A peer keeps one link through all attempts. Returns NULL if the provider does not take the address. */
struct rw_ofi_link *rw_ofi_link_to(struct rw_ofi *ofi, int32_t peer,
                                   const struct rw_listen_address *listen_address);

/* The provider could not deliver something. `code` is a positive libfabric error. */
enum rw_status rw_ofi_fail_link(struct rw_ofi_link *link, int code);

/* Counts an attempt to give the provider an operation, and turns its result into a status. */
static inline enum rw_status rw_ofi_posted(struct rw_ofi_link *link, ssize_t result)
{
    struct rw_queue *counters = rw_ofi_of(link)->counters;
    if (result == 0) {
        rw_queue_enter(counters);
        return RW_OK;
    }
    if (result != -FI_EAGAIN)
        return rw_ofi_fail_link(link, (int)-result);
    counters->retries++;
    return RW_AGAIN;
}

#endif
#endif
