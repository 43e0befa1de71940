/* Each of these starts to watch an object that has just been opened, and has its record. */
#ifndef RW_PROBE_OFI_WATCH_H
#define RW_PROBE_OFI_WATCH_H

#include "probe/ofi/objects.h"

void rw_ofi_watch_queue(struct rw_ofi_object *queue, struct rw_ofi_record *record);
void rw_ofi_watch_events(struct rw_ofi_object *queue, struct rw_ofi_record *record);
void rw_ofi_watch_addresses(struct rw_ofi_object *vector, struct rw_ofi_record *record);
void rw_ofi_watch_endpoint(struct rw_ofi_object *endpoint, struct rw_ofi_record *record);

/* Publishes an endpoint's own address, whose length tells that of all the others. */
void rw_ofi_publish_address(const struct rw_ofi_origin *origin, const void *address, size_t length);
bool rw_ofi_format_address(const struct rw_ofi_origin *origin, const void *address,
                           char text[static RW_ADDRESS_BYTES]);

#endif
