/* The stand-in libcuda's events, and its calls that wait or ask. */
#include <unistd.h>

#include "tests/cuda/stand_in/driver.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct CUevent_st {
    const work *mark;
    CUgraph capture;
    node_set tips;
};

ANSWER(cuEventCreate, (CUevent * phEvent, unsigned Flags), *phEvent = keep(sizeof **phEvent))

ANSWER(cuCtxRecordEvent, (CUcontext hCtx, CUevent hEvent),
       hEvent->mark = gpu_mark_all(hCtx->device))

ANSWER(cuEventDestroy, (CUevent hEvent), (void)hEvent)

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    enter(__func__, NULL, &(cuEventRecord_params){hEvent, hStream}, NULL);
    CUstream stream = stream_of(hStream);
    *hEvent = (struct CUevent_st){stream->capturing ? NULL : gpu_queue(stream, (work){0}),
                                  stream->capturing, stream->tips};
    return leave();
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    enter(__func__, NULL, &(cuStreamWaitEvent_params){hStream, hEvent, Flags}, NULL);
    CUstream stream = stream_of(hStream);
    if (hEvent->capture)
        stream->capturing = hEvent->capture;
    else
        gpu_queue(stream, (work){.after = hEvent->mark});
    for (size_t i = 0; i < hEvent->tips.count; i++)
        add_to_set(&stream->tips, hEvent->tips.items[i]);
    return leave();
}

static CUresult await(const work *mark)
{
    while (mark && !mark->end)
        usleep(500);
    return leave();
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    enter(__func__, NULL, &(cuEventSynchronize_params){hEvent}, NULL);
    return await(hEvent->mark);
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    enter(__func__, "cudaStreamSynchronize_v3020", &(cuStreamSynchronize_params){hStream}, NULL);
    CUstream stream = stream_of(hStream);
    return await(hStream && !stream->is_blocking ? stream->last : gpu_queue(stream, (work){0}));
}

CUresult cuCtxSynchronize(void)
{
    enter(__func__, NULL, NULL, NULL);
    gpu_drain((int)stream_of(NULL)->device);
    return leave();
}

CUresult cuEventQuery(CUevent hEvent)
{
    enter(__func__, NULL, &(cuEventQuery_params){hEvent}, NULL);
    bool busy = hEvent->mark && !hEvent->mark->end;
    return leave_with(busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS);
}

CUresult cuStreamQuery(CUstream hStream)
{
    enter(__func__, NULL, &(cuStreamQuery_params){hStream}, NULL);
    const work *last = stream_of(hStream)->last;
    return leave_with(last && !last->end ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS);
}
