/* What --metrics needs of the stand-in driver.
 * With STAND_IN_FAULT=mps the process is a client of MPS. */
#include "tests/cuda/stand_in/gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    *pi = attrib == 133 && variable_is("STAND_IN_FAULT", "mps");
    return CUDA_SUCCESS;
}
