/* The GPUs that this process uses: their rows, and which of them `--trace-devices` keeps. */
#ifndef GW_WRAPPER_CUDA_DEVICES_H
#define GW_WRAPPER_CUDA_DEVICES_H

#include <stdbool.h>

#include "wrapper/cuda/libcupti.h"

/* Takes note of the GPU of a new context. */
void gw_device_add(CUcontext context);

/* Writes the rows of new GPUs. That needs NVML, which is too slow for the program's threads. */
void gw_devices_flush(void);

/* These three are hot. `context` may be NULL, and its GPU is then GW_NULL. */
int64_t gw_device_of(CUcontext context);
bool gw_device_is_traced(uint32_t device);
bool gw_device_context_is_traced(CUcontext context);

/* CUDA's number for the calling thread's GPU, or GW_NULL. Works without CUPTI. */
int64_t gw_device_current(void);

#endif
