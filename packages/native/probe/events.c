#include "probe/events.h"

#include "probe/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct cause {
    int code;
    enum rw_meaning meaning;
    const char *text;
} CAUSES[] = {
    {ETIMEDOUT, RW_MEANS_UNREACHABLE, "timed out"},
    {EHOSTUNREACH, RW_MEANS_UNREACHABLE, "no route to host"},
    {ENETUNREACH, RW_MEANS_UNREACHABLE, "network is unreachable"},
    {EHOSTDOWN, RW_MEANS_UNREACHABLE, "host is down"},
    {ENETDOWN, RW_MEANS_UNREACHABLE, "network is down"},
    {ECONNREFUSED, RW_MEANS_UNREACHABLE, "connection refused"},
    {EPERM, RW_MEANS_UNREACHABLE, "not permitted"},
    {ECONNRESET, RW_MEANS_LOST, "connection reset"},
    {ECONNABORTED, RW_MEANS_LOST, "connection aborted"},
    {ENOTCONN, RW_MEANS_LOST, "not connected"},
    {EPIPE, RW_MEANS_LOST, "broken pipe"},
    {EINPROGRESS, RW_MEANS_NOTHING, "under way"},
    {EINVAL, RW_MEANS_NOTHING, "invalid argument"},
    {EIO, RW_MEANS_NOTHING, "input or output error"},
    {ENODEV, RW_MEANS_NOTHING, "no such device"},
    {EADDRNOTAVAIL, RW_MEANS_NOTHING, "address not available"},
    {0, RW_MEANS_NOTHING, ""},
};

static const struct cause *find_cause(int code)
{
    const struct cause *cause = CAUSES;
    while (cause->code != 0 && cause->code != code)
        cause++;
    return cause;
}

enum rw_meaning rw_event_meaning_of(int code)
{
    return find_cause(code)->meaning;
}

const char *rw_event_cause_of(int code)
{
    return find_cause(code)->text;
}

uint64_t rw_event_record(struct rw_connection_note note)
{
    return rw_process_segment ? rw_connection_record(rw_process_segment, &note) : 0;
}

void rw_event_amend(uint64_t number, struct rw_connection_note note)
{
    if (rw_process_segment && number > 0)
        rw_connection_amend(rw_process_segment, number, &note);
}

void rw_event_format_bytes(const char *prefix, const void *bytes, size_t length,
                           char text[static RW_ADDRESS_BYTES])
{
    size_t used = (size_t)snprintf(text, RW_ADDRESS_BYTES, "%.7s:", prefix);
    for (size_t index = 0; index < length && used + 2 < RW_ADDRESS_BYTES; index++)
        used += (size_t)snprintf(text + used, 3, "%02x", ((const unsigned char *)bytes)[index]);
}

void rw_event_name_function(const void *function, char *text, size_t text_bytes)
{
    Dl_info place;
    if (!dladdr(function, &place))
        snprintf(text, text_bytes, "%p", function);
    else if (place.dli_sname && place.dli_saddr == function)
        snprintf(text, text_bytes, "%s", place.dli_sname);
    else
        snprintf(text, text_bytes, "%s+%#tx", basename(place.dli_fname),
                 (const char *)function - (const char *)place.dli_fbase);
}
