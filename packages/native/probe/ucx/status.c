#include "probe/ucx/status.h"

static const struct {
    int status;
    enum rw_meaning meaning;
    const char *name;
} STATUSES[] = {
    {-3, RW_MEANS_NOTHING, "UCS_ERR_IO_ERROR"},
    {-4, RW_MEANS_NOTHING, "UCS_ERR_NO_MEMORY"},
    {-5, RW_MEANS_NOTHING, "UCS_ERR_INVALID_PARAM"},
    {-6, RW_MEANS_UNREACHABLE, "UCS_ERR_UNREACHABLE"},
    {-7, RW_MEANS_BAD_ADDRESS, "UCS_ERR_INVALID_ADDR"},
    {-9, RW_MEANS_NOTHING, "UCS_ERR_MESSAGE_TRUNCATED"},
    {-20, RW_MEANS_UNREACHABLE, "UCS_ERR_TIMED_OUT"},
    {-22, RW_MEANS_NOTHING, "UCS_ERR_UNSUPPORTED"},
    {-24, RW_MEANS_LOST, "UCS_ERR_NOT_CONNECTED"},
    {-25, RW_MEANS_LOST, "UCS_ERR_CONNECTION_RESET"},
    {-80, RW_MEANS_UNREACHABLE, "UCS_ERR_ENDPOINT_TIMEOUT"},
};

struct rw_connection_note rw_ucx_outcome_of(int status)
{
    struct rw_connection_note note = {
        .layer = "ucx", .peer = RW_NONE, .status = status, .detail = "an error of UCX"};
    for (size_t index = 0; index < sizeof STATUSES / sizeof *STATUSES; index++) {
        if (STATUSES[index].status == status) {
            note.meaning = STATUSES[index].meaning;
            note.detail = STATUSES[index].name;
        }
    }
    return note;
}

__attribute__((cold)) void rw_ucx_note_error(struct rw_queue *counters, const char *call, int status)
{
    struct rw_connection_note note = rw_ucx_outcome_of(status);
    note.event = call;
    if (counters)
        rw_copy_text(counters->last_error, sizeof counters->last_error, note.detail);
    if (note.meaning != RW_MEANS_NOTHING)
        rw_event_record(note);
}
