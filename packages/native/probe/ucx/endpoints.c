/* Endpoints, and the addresses that they are made from. A worker's address starts with a version and then its
 * unique id. */
#include "probe/layer.h"
#include "probe/process.h"
#include "probe/ucx/status.h"
#include "probe/ucx/workers.h"

#include <string.h>

enum {
    INVALID_PARAMETER = -5,
    HAS_REMOTE_ADDRESS = 1 << 0,
    HAS_OWN_ADDRESS = 1 << 1,
};

/* The starts of ucp_ep_params_t and ucp_worker_attr_t. */
struct parameters {
    uint64_t fields;
    const unsigned char *address;
};

struct attributes {
    uint64_t fields;
    uint32_t unused[2];
    const unsigned char *address;
};

static uint64_t id_of(const unsigned char *address)
{
    uint64_t id;
    memcpy(&id, address + 1, sizeof id);
    return id;
}

static void publish(const unsigned char *address)
{
    char text[RW_ADDRESS_BYTES];
    if (!rw_process_segment || !address)
        return;
    rw_ucx_name_worker(id_of(address), text);
    rw_address_publish(rw_process_segment, text);
}

RW_WRAPPER(int8_t, ucp_worker_get_address, rw_word worker, const unsigned char **address, rw_word length)
{
    int8_t status = next_ucp_worker_get_address(worker, address, length);
    if (status == 0)
        publish(*address);
    return status;
}

RW_WRAPPER(int8_t, ucp_worker_query, rw_word worker, const struct attributes *attributes)
{
    int8_t status = next_ucp_worker_query(worker, attributes);
    if (status == 0 && attributes->fields & HAS_OWN_ADDRESS)
        publish(attributes->address);
    return status;
}

/* MPI libraries pass nothing but the address, which is then the parameter that UCX finds invalid. */
static struct rw_connection_note outcome_of(const struct parameters *parameters, int status)
{
    if (status == 0)
        return (struct rw_connection_note){.meaning = RW_MEANS_RESOLVED};
    struct rw_connection_note note = rw_ucx_outcome_of(status);
    if (status == INVALID_PARAMETER && parameters->fields == HAS_REMOTE_ADDRESS)
        note.meaning = RW_MEANS_BAD_ADDRESS;
    return note;
}

/* It is recorded on the way in: under a partition it never returns, and a garbled address may end the
 * process. */
RW_WRAPPER(int8_t, ucp_ep_create, rw_word worker, const struct parameters *parameters,
           const rw_word *endpoint)
{
    if (!rw_process_segment)
        return next_ucp_ep_create(worker, parameters, endpoint);
    char remote[RW_ADDRESS_BYTES] = "";
    bool is_null = parameters->fields & HAS_REMOTE_ADDRESS && !parameters->address;
    uint64_t peer_id = 0;
    if (parameters->fields & HAS_REMOTE_ADDRESS && !is_null) {
        peer_id = id_of(parameters->address);
        rw_ucx_name_worker(peer_id, remote);
    }
    uint64_t event = rw_event_record((struct rw_connection_note){
        "ucx", "ucp_ep_create", is_null ? RW_MEANS_BAD_ADDRESS : RW_MEANS_PENDING, RW_NONE,
        .detail = is_null ? "the address is null" : NULL, .remote_address = remote});

    int8_t status = next_ucp_ep_create(worker, parameters, endpoint);
    if (status == 0)
        rw_ucx_adopt_endpoint(worker, *endpoint, peer_id);
    if (!is_null)
        rw_event_amend(event, outcome_of(parameters, status));
    return status;
}

/* Every transport reports a failed endpoint here, whether or not MPI has asked to be told. */
RW_WRAPPER(int8_t, uct_iface_handle_ep_err, rw_word interface, rw_word endpoint, int8_t status)
{
    struct rw_connection_note note = rw_ucx_outcome_of(status);
    note.event = "endpoint failed";
    rw_event_record(note);
    return next_uct_iface_handle_ep_err(interface, endpoint, status);
}

const struct rw_layer rw_layer_ucp_endpoints = {
    "ucp_get_version",
    (const struct rw_hook[]){
        RW_HOOK(ucp_worker_get_address), RW_HOOK(ucp_worker_query), RW_HOOK(ucp_ep_create), {0}}};

const struct rw_layer rw_layer_uct = {"uct_query_components",
                                      (const struct rw_hook[]){RW_HOOK(uct_iface_handle_ep_err), {0}}};
