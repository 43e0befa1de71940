#include "transport/address.h"

#include "telemetry/hash.h"

#include <string.h>

enum {
    ADDRESS_VERSION = 1
};

struct seal {
    uint16_t version;
    uint16_t length;
    uint32_t checksum;
};

enum {
    PACKED_BYTES = sizeof(struct seal) + sizeof(struct rw_address)
};
_Static_assert((int)PACKED_BYTES <= (int)RW_MAX_ADDRESS_BYTES, "an address fits its buffer");

static uint32_t checksum_of(const struct rw_address *address)
{
    return (uint32_t)rw_hash_bytes(0, address, sizeof *address);
}

void rw_address_pack(const struct rw_address *address, struct rw_packed_address *packed)
{
    struct seal seal = {ADDRESS_VERSION, PACKED_BYTES, checksum_of(address)};
    memcpy(packed->bytes, &seal, sizeof seal);
    memcpy(packed->bytes + sizeof seal, address, sizeof *address);
    packed->length = PACKED_BYTES;
}

const char *rw_address_unpack(const struct rw_packed_address *packed, struct rw_address *address)
{
    struct seal seal;
    if (packed->length < sizeof seal)
        return packed->length == 0 ? "is empty" : "is cut short";
    memcpy(&seal, packed->bytes, sizeof seal);
    if (seal.version != ADDRESS_VERSION)
        return "is garbled, or from another version of rankwatch";
    if (seal.length != PACKED_BYTES || packed->length != PACKED_BYTES)
        return "has the wrong length";

    memcpy(address, packed->bytes + sizeof seal, sizeof *address);
    if (seal.checksum != checksum_of(address))
        return "fails its checksum";
    if (address->rank < 0 || address->host[RW_HOST_BYTES - 1] != '\0' ||
        address->inside.length > RW_LISTEN_ADDRESS_BYTES || address->between.length > RW_LISTEN_ADDRESS_BYTES)
        return "has a field that is out of range";
    return NULL;
}
