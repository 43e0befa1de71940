/* A rank's address. It carries a version, a length and a checksum, so a torn or garbled one is never dialled.
 */
#ifndef RW_TRANSPORT_ADDRESS_H
#define RW_TRANSPORT_ADDRESS_H

#include "transport/core.h"

enum {
    RW_LISTEN_ADDRESS_BYTES = 124
};

/* Where one transport listens, in that transport's own terms. */
struct rw_listen_address {
    uint16_t kind;
    uint16_t length;
    unsigned char bytes[RW_LISTEN_ADDRESS_BYTES];
};

struct rw_address {
    uint64_t run;
    uint64_t secret;
    int32_t rank;
    char host[RW_HOST_BYTES];
    struct rw_listen_address inside;
    struct rw_listen_address between;
};

void rw_address_pack(const struct rw_address *address, struct rw_packed_address *packed);

/* Returns NULL, or what is wrong, to follow "its address". */
const char *rw_address_unpack(const struct rw_packed_address *packed, struct rw_address *address);

#endif
