/* The RDMA connection manager's events, whichever library and thread takes them. */
#include "probe/arity.h"
#include "probe/events.h"
#include "probe/layer.h"
#include "probe/process.h"

#include <errno.h>

/* The starts of rdma_cm_id and rdma_cm_event. */
struct connection {
    rw_word unused[4];
    struct sockaddr_storage source;
    struct sockaddr_storage destination;
};

struct event {
    const struct connection *connection;
    const struct connection *listener;
    uint32_t kind;
    int status;
};

/* A rejection is no fault: it is how two ranks that dial each other end with one connection. */
static const struct {
    const char *name;
    enum rw_meaning meaning;
} KINDS[] = {
    {"RDMA_CM_EVENT_ADDR_RESOLVED", RW_MEANS_NOTHING},
    {"RDMA_CM_EVENT_ADDR_ERROR", RW_MEANS_UNREACHABLE},
    {"RDMA_CM_EVENT_ROUTE_RESOLVED", RW_MEANS_NOTHING},
    {"RDMA_CM_EVENT_ROUTE_ERROR", RW_MEANS_UNREACHABLE},
    {"RDMA_CM_EVENT_CONNECT_REQUEST", RW_MEANS_NOTHING},
    {"RDMA_CM_EVENT_CONNECT_RESPONSE", RW_MEANS_CONNECTED},
    {"RDMA_CM_EVENT_CONNECT_ERROR", RW_MEANS_UNREACHABLE},
    {"RDMA_CM_EVENT_UNREACHABLE", RW_MEANS_UNREACHABLE},
    {"RDMA_CM_EVENT_REJECTED", RW_MEANS_NOTHING},
    {"RDMA_CM_EVENT_ESTABLISHED", RW_MEANS_CONNECTED},
    {"RDMA_CM_EVENT_DISCONNECTED", RW_MEANS_CLOSED},
    {"RDMA_CM_EVENT_DEVICE_REMOVAL", RW_MEANS_LOST},
};

static void record(const struct event *event)
{
    char local[RW_ADDRESS_BYTES];
    char remote[RW_ADDRESS_BYTES];
    if (event->kind >= sizeof KINDS / sizeof *KINDS || !event->connection)
        return;
    rw_address_format((const struct sockaddr *)&event->connection->source, local);
    rw_address_format((const struct sockaddr *)&event->connection->destination, remote);
    rw_event_record((struct rw_connection_note){"rdma_cm", KINDS[event->kind].name,
                                                KINDS[event->kind].meaning, RW_NONE, event->status,
                                                rw_event_cause_of(-event->status), local, remote});
}

/* librdmacm's own blocking calls come through here too. */
RW_WRAPPER(int, rdma_get_cm_event, rw_word channel, const struct event **event)
{
    int result = next_rdma_get_cm_event(channel, event);
    if (result == 0 && rw_process_segment)
        record(*event);
    return result;
}

/* With no route at all it fails at once, and no event follows. */
RW_WRAPPER(int, rdma_resolve_addr, rw_word connection, const struct sockaddr *source,
           const struct sockaddr *destination, int timeout_ms)
{
    int result = next_rdma_resolve_addr(connection, source, destination, timeout_ms);
    int code = errno;
    char remote[RW_ADDRESS_BYTES];
    if (result != 0 && (code == ENETUNREACH || code == EHOSTUNREACH) &&
        rw_address_format(destination, remote))
        rw_event_record((struct rw_connection_note){"rdma_cm", "rdma_resolve_addr", RW_MEANS_UNREACHABLE,
                                                    RW_NONE, code, rw_event_cause_of(code),
                                                    .remote_address = remote});
    errno = code;
    return result;
}

const struct rw_layer rw_layer_rdmacm = {
    "rdma_create_event_channel",
    (const struct rw_hook[]){RW_HOOK(rdma_get_cm_event), RW_HOOK(rdma_resolve_addr), {0}}};
