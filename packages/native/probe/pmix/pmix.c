/* PMIx: fences, look-ups of other ranks' addresses, and the request to end the job. */
#include "probe/arity.h"
#include "probe/events.h"
#include "probe/exit_reason.h"
#include "probe/layer.h"
#include "probe/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct process {
    char job[256];
    uint32_t rank;
};

typedef void fence_callback(int status, void *context);

/* Keys that start with `pmix.` are the launcher's facts, of which a library reads thousands. */
static bool is_address_of_peer(const struct process *process, const char *key)
{
    const struct rw_segment *segment = rw_process_segment;
    if (!segment || !process || !key || strncmp(key, "pmix.", strlen("pmix.")) == 0)
        return false;
    const char *job = getenv("PMIX_NAMESPACE");
    return process->rank < (uint32_t)segment->header.size && (int32_t)process->rank != segment->header.rank &&
           job && strncmp(process->job, job, sizeof process->job) == 0;
}

RW_WRAPPER(int, PMIx_Get, const struct process *process, const char *key, rw_word info, size_t info_count,
           rw_word value)
{
    if (!is_address_of_peer(process, key))
        return next_PMIx_Get(process, key, info, info_count, value);
    uint64_t event = rw_event_record((struct rw_connection_note){"pmix", "PMIx_Get", RW_MEANS_PENDING,
                                                                 (int32_t)process->rank, .detail = key});
    int status = next_PMIx_Get(process, key, info, info_count, value);
    char detail[64];
    snprintf(detail, sizeof detail, "%.48s%s", key, status == 0 ? "" : " is missing");
    rw_event_amend(
        event, (struct rw_connection_note){.meaning = status == 0 ? RW_MEANS_RESOLVED : RW_MEANS_BAD_ADDRESS,
                                           .status = status,
                                           .detail = detail});
    return status;
}

static uint64_t begin_fence(void)
{
    return rw_event_record(
        (struct rw_connection_note){"pmix", "PMIx_Fence", RW_MEANS_PENDING, .peer = RW_NONE});
}

static int end_fence(uint64_t event, int status)
{
    rw_event_amend(event, (struct rw_connection_note){.status = status});
    return status;
}

RW_WRAPPER(int, PMIx_Fence, rw_word processes, size_t count, rw_word info, size_t info_count)
{
    uint64_t event = begin_fence();
    return end_fence(event, next_PMIx_Fence(processes, count, info, info_count));
}

struct fence {
    uint64_t event;
    fence_callback *callback;
    void *context;
};

static void on_fence_done(int status, void *context)
{
    struct fence fence = *(struct fence *)context;
    free(context);
    fence.callback(end_fence(fence.event, status), fence.context);
}

/* The callback comes only after a result of 0. */
RW_WRAPPER(int, PMIx_Fence_nb, rw_word processes, size_t count, rw_word info, size_t info_count,
           fence_callback *callback, void *context)
{
    struct fence *fence = rw_process_segment && callback ? malloc(sizeof *fence) : NULL;
    if (!fence)
        return next_PMIx_Fence_nb(processes, count, info, info_count, callback, context);
    *fence = (struct fence){begin_fence(), callback, context};
    int status = next_PMIx_Fence_nb(processes, count, info, info_count, on_fence_done, fence);
    if (status != 0) {
        end_fence(fence->event, status);
        free(fence);
    }
    return status;
}

RW_WRAPPER(int, PMIx_Abort, int code, const char *message, rw_word processes, size_t count)
{
    rw_exit_reason_record(RW_EXIT_REASON_FATAL_ERROR, code);
    return next_PMIx_Abort(code, message, processes, count);
}

const struct rw_layer rw_layer_pmix = {
    "PMIx_Init",
    (const struct rw_hook[]){
        RW_HOOK(PMIx_Get), RW_HOOK(PMIx_Fence), RW_HOOK(PMIx_Fence_nb), RW_HOOK(PMIx_Abort), {0}}};
