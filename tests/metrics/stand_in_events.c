/* What --metrics needs of the stand-in driver. An event is reached when the whole GPU is idle.
 * With STAND_IN_FAULT=mps the process is a client of MPS. */
#include "tests/cuda/stand_in/gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    static char event;
    *phEvent = (CUevent)&event;
    return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext hCtx, CUevent hEvent)
{
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent)
{
    return gpu_is_busy(NULL) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    *pi = attrib == 133 && variable_is("STAND_IN_FAULT", "mps");
    return CUDA_SUCCESS;
}
