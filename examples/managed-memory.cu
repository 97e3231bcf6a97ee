/* Passes 32 MiB of managed memory to the GPU and back, twice, for --unified-memory-profiling. */
#include <cstdio>

enum {
    COUNT = 8 << 20,
    THREADS = 256,
    ROUNDS = 2,
};

__global__ void add_one(int *values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x]++;
}

int main()
{
    int *values = nullptr, wrong = 0;
    cudaError_t result = cudaMallocManaged(&values, COUNT * sizeof *values);
    for (int i = 0; result == cudaSuccess && i < COUNT; i++)
        values[i] = i;
    for (int round = 1; result == cudaSuccess && round <= ROUNDS; round++) {
        add_one<<<COUNT / THREADS, THREADS>>>(values);
        result = cudaDeviceSynchronize();
        for (int i = 0; result == cudaSuccess && i < COUNT; i++)
            wrong += values[i] != i + round;
    }
    if (result != cudaSuccess) {
        fprintf(stderr, "managed-memory: %s\n", cudaGetErrorString(result));
        return 1;
    }
    printf("%zu bytes went to the GPU and back %d times: %d wrong\n", COUNT * sizeof *values,
           ROUNDS, wrong);
    cudaFree(values);
    return wrong != 0;
}
