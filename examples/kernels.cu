#include "examples/kernels.h"

static __device__ unsigned long long gpu_now_ns()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* The blocks run at once, so each spins for the whole grid's time: as on a GPU that is full, a
 * larger grid takes longer. */
static __device__ void spin(unsigned long long block_ns)
{
    unsigned long long begin = gpu_now_ns();
    while (gpu_now_ns() - begin < block_ns * gridDim.x)
        continue;
}

__global__ void stencil_step(unsigned long long block_ns)
{
    spin(block_ns);
}

__global__ void apply_update(unsigned long long block_ns)
{
    spin(block_ns);
}

cudaError_t launch_kernel(Kernel kernel, int blocks, double block_ms, cudaStream_t stream)
{
    auto function = kernel == STENCIL_STEP ? stencil_step : apply_update;
    function<<<blocks, 32, 0, stream>>>((unsigned long long)(block_ms * 1e6));
    return cudaGetLastError();
}
