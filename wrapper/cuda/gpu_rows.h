/* Turns CUPTI's records of kernels, copies and memsets into rows. */
#ifndef GW_WRAPPER_CUDA_GPU_ROWS_H
#define GW_WRAPPER_CUDA_GPU_ROWS_H

#include <stdbool.h>

#include "format/schema.h"
#include "wrapper/cuda/libcupti.h"

/* The two kinds have the same columns up to `range`, which may be reached through either. */
typedef struct {
    gw_kind kind;
    bool is_nccl;
    union {
        gw_kernel_row kernel;
        gw_copy_row copy;
    };
} gw_gpu_row;

/* What all records of the GPU's work have. Times are CUPTI's, and what is not known is 0. */
typedef struct {
    uint64_t start, end, graph_node;
    uint32_t device, stream, correlation, graph;
} gw_gpu_event;

/* False for a record of another kind. */
bool gw_gpu_record_event(const CUpti_Activity *record, gw_gpu_event *event);

typedef enum {
    GW_STAMPS_SOUND,
    GW_STAMPS_ZERO,  /* not finished, or CUPTI had no room for its times */
    GW_STAMPS_WRONG, /* reversed, or outside the life of the process */
} gw_stamps;

/* `now` is a recent gw_now(). Records of other kinds, or of GPUs that are left out, are sound. */
gw_stamps gw_gpu_record_stamps(const CUpti_Activity *record, int64_t now);

/* Whether it tells of a kernel that had a launch call of its own, unlike those of a graph. */
bool gw_gpu_record_is_launched_kernel(const CUpti_Activity *record);

/* For a kernel, copy or memset with sound stamps. False if the settings leave it out. */
bool gw_gpu_row_describe(const CUpti_Activity *record, const gw_gpu_event *event, gw_gpu_row *row);

void gw_gpu_row_write(const gw_gpu_row *row);

#endif
