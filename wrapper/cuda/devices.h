/* The GPUs that this process uses: their rows, and which of them `--trace-devices` keeps. */
#ifndef GW_WRAPPER_CUDA_DEVICES_H
#define GW_WRAPPER_CUDA_DEVICES_H

#include <stdbool.h>

#include "wrapper/cuda/libcupti.h"

/* Describes the GPU of a new context, the first time that it comes up. */
void gw_device_add(CUcontext context);

/* Both are hot. `context` may be NULL. */
bool gw_device_is_traced(uint32_t device);
bool gw_device_context_is_traced(CUcontext context);

/* CUDA's number for the calling thread's GPU, or GW_NULL. Works without CUPTI. */
int64_t gw_device_current(void);

#endif
