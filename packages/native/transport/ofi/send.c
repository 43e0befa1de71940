#include "transport/ofi/send.h"

#ifdef RW_HAS_OFI

#include "transport/ofi/links.h"
#include "transport/parts.h"

enum rw_status rw_ofi_send_packet(struct rw_ofi_link *link, const void *head, size_t head_bytes,
                                  const struct iovec *parts, int part_count, size_t payload_bytes,
                                  bool wants_completion)
{
    struct rw_ofi *ofi = rw_ofi_of(link);
    struct rw_ofi_operation *operation = ofi->free_packets;
    size_t length = head_bytes + payload_bytes;
    if (!operation)
        return RW_AGAIN;
    unsigned char *bytes = (unsigned char *)operation->packet;
    memcpy(bytes, head, head_bytes);
    rw_parts_gather(bytes + head_bytes, parts, part_count);

    if (length <= ofi->inject_limit && !wants_completion) {
        enum rw_status status =
            rw_ofi_posted(link, fi_inject(ofi->provider.endpoint, bytes, length, link->address));
        if (status == RW_OK)
            rw_queue_leave(ofi->counters);
        return status;
    }
    enum rw_status status =
        rw_ofi_posted(link, fi_send(ofi->provider.endpoint, bytes, length, NULL, link->address, operation));
    if (status == RW_OK) {
        ofi->free_packets = operation->next;
        ofi->leaving_packets++;
        operation->link = link;
    }
    return status;
}

#endif
