/* Turns CUPTI's records of kernels, copies and memsets into rows. */
#ifndef GW_WRAPPER_CUDA_GPU_ROWS_H
#define GW_WRAPPER_CUDA_GPU_ROWS_H

#include <stdbool.h>

#include "wrapper/cuda/libcupti.h"

typedef enum {
    GW_STAMPS_SOUND,
    GW_STAMPS_ZERO,  /* not finished, or CUPTI had no room for its times */
    GW_STAMPS_WRONG, /* reversed, or outside the life of the process */
} gw_stamps;

/* `now` is a recent gw_now(). Records of other kinds, or of GPUs that are left out, are sound. */
gw_stamps gw_gpu_record_stamps(const CUpti_Activity *record, int64_t now);

/* Whether it tells of a kernel that had a launch call of its own, unlike those of a graph. */
bool gw_gpu_record_is_launched_kernel(const CUpti_Activity *record);

/* Writes the row of a record with sound stamps, unless the settings leave it out. */
void gw_gpu_record_write(const CUpti_Activity *record);

#endif
