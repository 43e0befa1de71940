/* Large messages, as tagged transfers between the two ranks' own buffers. */
#ifndef RW_TRANSPORT_OFI_BULK_H
#define RW_TRANSPORT_OFI_BULK_H

#include "transport/ofi/state.h"

#ifdef RW_HAS_OFI

uint64_t rw_ofi_expose(struct rw_link *link, struct iovec into, struct rw_transfer *receive);
enum rw_status rw_ofi_write(struct rw_link *base, uint64_t handle, struct iovec from,
                            struct rw_transfer *send);
void rw_ofi_end_bulk(struct rw_ofi_operation *operation, size_t received_bytes, int code);
void rw_ofi_cancel_bulk(struct rw_ofi_link *link);

#endif
#endif
