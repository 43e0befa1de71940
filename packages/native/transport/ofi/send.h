/* Sends a frame or a hello as one packet. */
#ifndef RW_TRANSPORT_OFI_SEND_H
#define RW_TRANSPORT_OFI_SEND_H

#include "transport/ofi/state.h"

#ifdef RW_HAS_OFI

/* Copies the parts behind the packet's first `head_bytes`, and sends it. */
enum rw_status rw_ofi_send_packet(struct rw_ofi_link *link, const void *head, size_t head_bytes,
                                  const struct iovec *parts, int part_count, size_t payload_bytes,
                                  bool wants_completion);

#endif
#endif
