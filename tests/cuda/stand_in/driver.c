/* A stand-in for libcuda with four GPUs: the calls that tests/cuda/job.c and the wrapper make.
 * With STAND_IN_RUNTIME=1, launches and waits seem to come from the CUDA runtime. */
#include <cudaProfiler.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"
#include "tests/cuda/stand_in/driver.h"

static struct CUctx_st contexts[4];
static _Thread_local CUcontext current;
static _Thread_local CUpti_CallbackData call;
static _Thread_local const char *runtime_name;
static _Thread_local CUresult result;
static _Thread_local bool in_callback; /* the tool does not hear of its own calls */

static void tell(CUpti_CallbackDomain domain, CUpti_ApiCallbackSite site, const char *name)
{
    CUpti_CallbackData data = call;
    data.callbackSite = site;
    data.functionName = name;
    data.functionReturnValue = &result;
    in_callback = true;
    if (gpu_attached_tool.on_call && name)
        gpu_attached_tool.on_call(domain, &data);
    in_callback = false;
}

void enter(const char *name, const char *from_runtime, const void *parameters, const char *kernel)
{
    if (in_callback)
        return;
    while (gpu_holds_calls)
        usleep(100);
    call = (CUpti_CallbackData){.functionName = name,
                                .functionParams = parameters,
                                .symbolName = kernel,
                                .context = current,
                                .contextUid = current ? (uint32_t)current->device + 1 : 0,
                                .correlationId = ++gpu_last_correlation};
    runtime_name = variable_is("STAND_IN_RUNTIME", "1") ? from_runtime : NULL;
    tell(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_ENTER, runtime_name);
    tell(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_ENTER, name);
}

CUresult leave_with(CUresult outcome)
{
    if (in_callback)
        return outcome;
    result = outcome;
    tell(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_EXIT, call.functionName);
    tell(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_EXIT, runtime_name);
    return outcome;
}

CUstream stream_of(CUstream handle)
{
    return gpu_stream(handle, current ? current->device : 0);
}

unsigned current_correlation(void)
{
    return call.correlationId;
}

void tell_of_resource(CUpti_CallbackId id, CUcontext context, CUpti_GraphData graph)
{
    context = context ? context : current;
    if (gpu_attached_tool.on_resource)
        gpu_attached_tool.on_resource(
            id, &(CUpti_ResourceData){.context = context, .resourceDescriptor = &graph});
}

CUresult cuInit(unsigned Flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path && Flags == 0 ? dlopen(path, RTLD_NOW) : NULL;
    int (*inject)(void) = tool ? (int (*)(void))dlsym(tool, "InitializeInjection") : NULL;
    if (inject)
        inject();
    return CUDA_SUCCESS;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
ANSWER(cuDriverGetVersion, (int *driverVersion), *driverVersion = 13000)
ANSWER(cuDeviceGetCount, (int *count), *count = GW_COUNT_OF(contexts))
ANSWER(cuDeviceGetName, (char *name, int len, CUdevice dev), snprintf(name, (size_t)len, "Stand-in GPU"))
ANSWER(cuDeviceGetUuid_v2, (CUuuid *uuid, CUdevice dev), memset(uuid, 0xa0 + dev, sizeof *uuid))
ANSWER(cuDeviceGetPCIBusId, (char *pciBusId, int len, CUdevice dev), snprintf(pciBusId, (size_t)len, "0000:1%d:00.0", dev))
ANSWER(cuCtxSetCurrent, (CUcontext ctx), current = ctx)
ANSWER(cuCtxGetCurrent, (CUcontext *pctx), enter(__func__, NULL, NULL, NULL); *pctx = current; leave())
ANSWER(cuCtxGetDevice, (CUdevice *device), *device = current ? current->device : 0)
ANSWER(cuModuleLoadData, (CUmodule *module, const void *image), *module = NULL)
ANSWER(cuMemAlloc, (CUdeviceptr *dptr, size_t bytesize), *dptr = 1 << 20)
ANSWER(cuDevicePrimaryCtxReset, (CUdevice dev), gpu_drain(dev); tell_of_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &contexts[dev], (CUpti_GraphData){0}); contexts[dev].alive = false)
ANSWER(cuProfilerStart, (void), enter(__func__, NULL, NULL, NULL); leave())
ANSWER(cuProfilerStop, (void), enter(__func__, NULL, NULL, NULL); leave())
/* clang-format on */

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    *pctx = &contexts[dev];
    if (!contexts[dev].alive) {
        contexts[dev] = (struct CUctx_st){dev, true};
        tell_of_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, *pctx, (CUpti_GraphData){0});
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    *hfunc = keep(sizeof **hfunc);
    (*hfunc)->name = name;
    return CUDA_SUCCESS;
}

static CUresult submit(CUstream stream, work content)
{
    content.correlation = call.correlationId;
    stream = stream_of(stream);
    if (stream->capturing)
        capture(stream, content);
    else
        gpu_queue(stream, content);
    return leave();
}

static work kernel_work(CUfunction kernel, unsigned blocks, unsigned threads, void **arguments)
{
    return (work){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                  .kernel = kernel,
                  .argument = *(void **)arguments[0],
                  .blocks = blocks,
                  .threads = threads};
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    enter(__func__, "cudaLaunchKernel_v7000", &(cuLaunchKernel_params){.hStream = hStream},
          f->name);
    return submit(hStream, kernel_work(f, gridDimX, blockDimX, kernelParams));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra)
{
    enter(__func__, NULL, &(cuLaunchKernelEx_params){.config = config}, f->name);
    return submit(config->hStream,
                  kernel_work(f, config->gridDimX, config->blockDimX, kernelParams));
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData)
{
    enter(__func__, NULL, &(cuLaunchHostFunc_params){hStream, fn, userData}, NULL);
    return submit(hStream, (work){.host_function = fn, .argument = userData});
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    enter(__func__, "cudaMemcpyAsync_v3020", NULL, NULL);
    return submit(hStream, (work){.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .bytes = ByteCount});
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    enter(__func__, NULL, NULL, NULL);
    return submit(hStream, (work){.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = N});
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    enter(__func__, NULL, NULL, NULL);
    return submit(
        hStream,
        (work){.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .bytes = ByteCount, .within_gpu = true});
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                           CUcontext srcContext, size_t ByteCount, CUstream hStream)
{
    enter(__func__, NULL, NULL, NULL);
    return submit(hStream, (work){.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                  .bytes = ByteCount,
                                  .to_device = (unsigned)dstContext->device});
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    enter(__func__, NULL, &(cuStreamCreate_params){phStream, Flags}, NULL);
    *phStream = gpu_new_stream(current->device);
    (*phStream)->is_blocking = !(Flags & CU_STREAM_NON_BLOCKING);
    return leave();
}
