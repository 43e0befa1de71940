/* Endpoints that are being closed, which is what MPI_Finalize waits for on UCX. Closing returns a request,
 * and the probe learns of its end only when the library does. */
#include "probe/layer.h"
#include "probe/ucx/status.h"
#include "probe/ucx/workers.h"
#include "telemetry/hash.h"

#include <pthread.h>

enum {
    MAX_CLOSINGS = 1024,
    IN_PROGRESS = 1,
};

static struct closing {
    rw_word request;
    uint64_t event;
} closings[MAX_CLOSINGS];
static pthread_mutex_t changes = PTHREAD_MUTEX_INITIALIZER;

static inline struct closing *place_of(rw_word request)
{
    return &closings[rw_hash_index(request, MAX_CLOSINGS)];
}

static inline bool is_closing(rw_word request)
{
    return __atomic_load_n(&place_of(request)->request, __ATOMIC_RELAXED) == request;
}

/* A failure here is only noted: the peer may rightly have gone. */
static struct rw_connection_note outcome_of(int status)
{
    if (status == 0)
        return (struct rw_connection_note){.meaning = RW_MEANS_CLOSED};
    struct rw_connection_note note = rw_ucx_outcome_of(status);
    note.meaning = RW_MEANS_CLOSED;
    return note;
}

/* An event that is no longer followed must not stay pending. */
static const struct rw_connection_note UNFOLLOWED = {.meaning = RW_MEANS_NOTHING};

static void follow(rw_word request, uint64_t event)
{
    struct closing *closing = place_of(request);
    pthread_mutex_lock(&changes);
    rw_event_amend(closing->event, UNFOLLOWED);
    closing->event = event;
    __atomic_store_n(&closing->request, request, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&changes);
}

__attribute__((cold)) static void end(rw_word request, struct rw_connection_note outcome)
{
    struct closing *closing = place_of(request);
    pthread_mutex_lock(&changes);
    if (is_closing(request)) {
        rw_event_amend(closing->event, outcome);
        closing->event = 0;
        __atomic_store_n(&closing->request, 0, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&changes);
}

RW_WRAPPER(intptr_t, ucp_disconnect_nb, rw_word endpoint)
{
    char remote[RW_ADDRESS_BYTES];
    rw_ucx_name_peer(endpoint, remote);
    uint64_t event = rw_event_record((struct rw_connection_note){"ucx", "ucp_disconnect_nb", RW_MEANS_PENDING,
                                                                 RW_NONE, .remote_address = remote});
    intptr_t result = next_ucp_disconnect_nb(endpoint);
    if (result <= 0 && result >= RW_UCX_LAST_ERROR)
        rw_event_amend(event, outcome_of((int)result));
    else if (event > 0)
        follow((rw_word)result, event);
    return result;
}

RW_WRAPPER(int8_t, ucp_request_check_status, rw_word request)
{
    if (!is_closing(request))
        return next_ucp_request_check_status(request);
    int8_t status = next_ucp_request_check_status(request);
    if (status != IN_PROGRESS)
        end(request, outcome_of(status));
    return status;
}

RW_WRAPPER(int, ucp_request_is_completed, rw_word request)
{
    int is_completed = next_ucp_request_is_completed(request);
    if (is_completed && is_closing(request))
        end(request, outcome_of(0));
    return is_completed;
}

#define RELEASE(name)                       \
    RW_WRAPPER(void, name, rw_word request) \
    {                                       \
        if (is_closing(request))            \
            end(request, UNFOLLOWED);       \
        next_##name(request);               \
    }

RELEASE(ucp_request_free)
RELEASE(ucp_request_release)

const struct rw_layer rw_layer_ucp_closing = {"ucp_get_version",
                                              (const struct rw_hook[]){RW_HOOK(ucp_disconnect_nb),
                                                                       RW_HOOK(ucp_request_check_status),
                                                                       RW_HOOK(ucp_request_is_completed),
                                                                       RW_HOOK(ucp_request_free),
                                                                       RW_HOOK(ucp_request_release),
                                                                       {0}}};
