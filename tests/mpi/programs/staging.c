/* A layer over MPI that, like a GPU-aware MPI, copies through CUDA inside MPI_Allreduce. */
#include <dlfcn.h>
#include <stdint.h>

#include "truth.h"

#define CUDA(name, parameters, ...) \
    REQUIRE(((int(*) parameters)dlsym(driver, #name))(__VA_ARGS__) == 0)

static void stage(void)
{
    static void *driver, *context, *stream;
    static uint64_t memory;
    static char bytes[64];
    if (!driver) {
        REQUIRE((driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL)));
        CUDA(cuInit, (unsigned), 0);
        CUDA(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
        CUDA(cuCtxSetCurrent, (void *), context);
        CUDA(cuStreamCreate, (void **, unsigned), &stream, 0);
        CUDA(cuMemAlloc_v2, (uint64_t *, size_t), &memory, sizeof bytes);
    }
    CUDA(cuMemcpyHtoDAsync_v2, (uint64_t, void *, size_t, void *), memory, bytes, sizeof bytes,
         stream);
    CUDA(cuStreamSynchronize, (void *), stream);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    stage();
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
