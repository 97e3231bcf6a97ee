/* The GPU example's kernels. Each is a few blocks that spin for a set time, so that the kernels of
 * many ranks fit on one GPU side by side. A kernel takes `block_ms` for each of its blocks. */
#ifndef EXAMPLES_KERNELS_H
#define EXAMPLES_KERNELS_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    STENCIL_STEP,
    APPLY_UPDATE,
} Kernel;

cudaError_t launch_kernel(Kernel kernel, int blocks, double block_ms, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
