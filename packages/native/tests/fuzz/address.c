/* Any bytes as an address. Half are sealed first, since a fuzzer would never find a checksum. */
#include "transport/address.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rw_packed_address packed = {.length = size < RW_MAX_ADDRESS_BYTES ? size : RW_MAX_ADDRESS_BYTES};
    struct rw_address address;
    memcpy(packed.bytes, data, packed.length);
    if (size % 2 == 1) {
        memcpy(&address, packed.bytes, sizeof address);
        rw_address_pack(&address, &packed);
    }
    if (rw_address_unpack(&packed, &address))
        return 0;

    struct rw_packed_address again;
    rw_address_pack(&address, &again);
    if (again.length != packed.length || memcmp(again.bytes, packed.bytes, packed.length) != 0 ||
        strlen(address.host) >= RW_HOST_BYTES || address.inside.length > RW_LISTEN_ADDRESS_BYTES ||
        address.between.length > RW_LISTEN_ADDRESS_BYTES)
        abort();
    return 0;
}
