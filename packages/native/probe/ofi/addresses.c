/* Addresses: a rank's own, and the peers' that it puts into an address vector. */
#include "probe/ofi/watch.h"
#include "probe/process.h"

enum {
    FORMAT_SOCKET = 1,
    FORMAT_SOCKET_6 = 3,
    FORMAT_TEXT = 9,
    VECTOR_INSERT = 1,
    /* Of one call. A job may insert all of its ranks at once, and then only failures are noted. */
    MAX_NOTED = 16,
};

#define NO_ADDRESS UINT64_MAX

/* By format, as the rank's own endpoints have told. */
static size_t lengths[32];

static bool is_socket(const struct rw_ofi_origin *origin)
{
    return origin->address_format >= FORMAT_SOCKET && origin->address_format <= FORMAT_SOCKET_6;
}

/* 0 where that is not known. Texts are left alone, since providers differ in how they pass them. */
static size_t length_of(const struct rw_ofi_origin *origin)
{
    uint32_t format = origin->address_format;
    return format < sizeof lengths / sizeof *lengths && format != FORMAT_TEXT ? lengths[format] : 0;
}

bool rw_ofi_format_address(const struct rw_ofi_origin *origin, const void *address,
                           char text[static RW_ADDRESS_BYTES])
{
    text[0] = '\0';
    if (address && is_socket(origin))
        return rw_address_format(address, text);
    if (address && length_of(origin) > 0)
        rw_event_format_bytes("ofi", address, length_of(origin), text);
    return text[0] != '\0';
}

/* Two providers may share a format and differ in its length. The shorter can be read from either's address.
 */
void rw_ofi_publish_address(const struct rw_ofi_origin *origin, const void *address, size_t length)
{
    char text[RW_ADDRESS_BYTES];
    uint32_t format = origin->address_format;
    if (format < sizeof lengths / sizeof *lengths && (lengths[format] == 0 || length < lengths[format]))
        lengths[format] = length;
    if (rw_process_segment && rw_ofi_format_address(origin, address, text))
        rw_address_publish(rw_process_segment, text);
}

static void note_insert(const struct rw_ofi_origin *origin, const char *address, bool has_failed, int status)
{
    char text[RW_ADDRESS_BYTES];
    bool is_legible = rw_ofi_format_address(origin, address, text);
    const char *fault = !address                           ? "the address is null"
                        : is_legible || !is_socket(origin) ? "the address was refused"
                                                           : "the address is garbled";
    rw_event_record((struct rw_connection_note){
        "libfabric", "fi_av_insert", has_failed ? RW_MEANS_BAD_ADDRESS : RW_MEANS_RESOLVED, RW_NONE, status,
        has_failed ? fault : NULL, .remote_address = text});
}

static rw_word insert(const struct rw_stub *stub, const struct rw_frame *frame)
{
    const struct rw_ofi_record *record = rw_ofi_record_of(rw_frame_argument(frame, 1));
    if (!record || record->origin.is_inner)
        return rw_ofi_forward(stub, frame);
    const struct rw_ofi_origin *origin = &record->origin;
    const char *addresses = (const char *)rw_frame_argument(frame, 2);
    size_t count = rw_frame_argument(frame, 3);
    const uint64_t *handles = (const uint64_t *)rw_frame_argument(frame, 4);
    /* Said before the call, which may not survive it. */
    if (!addresses && count > 0)
        note_insert(origin, NULL, true, 0);
    int inserted = (int)rw_ofi_forward(stub, frame);
    size_t stride = length_of(origin);
    bool is_short = inserted < 0 || (size_t)inserted < count;
    for (size_t index = 0, noted = 0;
         addresses && index < (stride > 0 ? count : 1) && index < count && noted < MAX_NOTED; index++) {
        bool has_failed = is_short && (inserted <= 0 || !handles || handles[index] == NO_ADDRESS);
        if (has_failed || (!is_short && count <= MAX_NOTED)) {
            note_insert(origin, addresses + index * stride, has_failed, inserted < 0 ? -inserted : 0);
            noted++;
        }
    }
    return (rw_word)inserted;
}

void rw_ofi_watch_addresses(struct rw_ofi_object *vector, struct rw_ofi_record *record)
{
    static const struct rw_ofi_hook CALLS[] = {{VECTOR_INSERT, 6, 0, insert}, {0}};
    if (!record->origin.is_inner)
        rw_ofi_hook(vector->calls, CALLS);
}
