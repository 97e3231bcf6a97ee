#include "wrapper/cuda/polling.h"

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/devices.h"

/* A loop counts from its second query: the first may be a look long before it. */
static _Thread_local struct {
    bool launches;
    const void *handle;
    int64_t failures, second, latest;
} loop;

void gw_polling_interrupt(gw_call_kind kind)
{
    loop.launches |= kind == GW_CALL_LAUNCH;
    loop.failures = 0;
}

static void write_row(int64_t name, const CUpti_CallbackData *call)
{
    gw_cuda_call_row *row = gw_record_begin(GW_CUDA_CALLS);
    if (!row)
        return;
    row->start = loop.second;
    row->end = gw_now();
    row->name = name;
    row->kind = GW_CALL_SYNC;
    row->thread = gw_record_thread();
    row->correlation = gw_cupti_correlation(call->correlationId);
    row->device = gw_device_of(call->context);
    gw_record_commit();
}

int64_t gw_polling_see(int64_t name, int64_t start, const CUpti_CallbackData *call)
{
    const void *handle = *(const void *const *)call->functionParams;
    int64_t failures = handle == loop.handle ? loop.failures : 0;
    CUresult result = gw_cupti_driver_result(call);
    loop.handle = handle;
    loop.failures = result == CUDA_ERROR_NOT_READY ? failures + 1 : 0;
    if (loop.failures > 0) {
        loop.second = loop.failures == 2 ? start : loop.second;
        loop.latest = start;
        return GW_NULL;
    }
    /* After a gap that is longer than all the asking, the thread had turned to something else. */
    if (result != CUDA_SUCCESS || !loop.launches || failures < 2 ||
        start - loop.latest > loop.latest - loop.second)
        return GW_NULL;
    /* A trace of every call has the queries themselves. */
    if (gw_recorder_settings()->every_call || !gw_recorder_is_on() ||
        !gw_device_context_is_traced(call->context))
        return GW_NULL;
    write_row(name, call);
    return loop.second;
}
