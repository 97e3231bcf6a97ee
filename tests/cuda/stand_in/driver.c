/* A stand-in for libcuda with four GPUs: the calls that tests/cuda/job.c and the wrapper make.
 * With STAND_IN_RUNTIME=1, launches and waits seem to come from the CUDA runtime. */
#include <cudaProfiler.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/number.h"
#include "tests/cuda/stand_in/gpu.h"

static struct CUctx_st contexts[4];
static _Thread_local CUcontext current;
static _Thread_local CUpti_CallbackData call;
static _Thread_local const char *runtime_name;

static void tell(CUpti_CallbackDomain domain, CUpti_ApiCallbackSite site, const char *name)
{
    static CUresult success = CUDA_SUCCESS;
    CUpti_CallbackData data = call;
    data.callbackSite = site;
    data.functionName = name;
    data.functionReturnValue = &success;
    if (gpu_attached_tool.on_call && name)
        gpu_attached_tool.on_call(domain, &data);
}

static void enter(const char *name, const char *from_runtime, const void *parameters,
                  const char *kernel)
{
    static atomic_uint last_correlation;
    call = (CUpti_CallbackData){.functionName = name,
                                .functionParams = parameters,
                                .symbolName = kernel,
                                .context = current,
                                .correlationId = ++last_correlation};
    runtime_name = variable_is("STAND_IN_RUNTIME", "1") ? from_runtime : NULL;
    tell(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_ENTER, runtime_name);
    tell(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_ENTER, name);
}

static CUresult leave(void)
{
    tell(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_EXIT, call.functionName);
    tell(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_EXIT, runtime_name);
    return CUDA_SUCCESS;
}

static void tell_of_resource(CUpti_CallbackId id, CUcontext context, CUpti_GraphData graph)
{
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

/* The calls that only hand something back. */
#define ANSWER(function, parameters, statement) \
    CUresult function parameters                \
    {                                           \
        statement;                              \
        return CUDA_SUCCESS;                    \
    }
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
ANSWER(cuDriverGetVersion, (int *driverVersion), *driverVersion = 13000)
ANSWER(cuDeviceGetCount, (int *count), *count = GW_COUNT_OF(contexts))
ANSWER(cuDeviceGetName, (char *name, int len, CUdevice dev), snprintf(name, (size_t)len, "Stand-in GPU"))
ANSWER(cuDeviceGetUuid_v2, (CUuuid *uuid, CUdevice dev), memset(uuid, 0xa0 + dev, sizeof *uuid))
ANSWER(cuDeviceGetPCIBusId, (char *pciBusId, int len, CUdevice dev), snprintf(pciBusId, (size_t)len, "0000:1%d:00.0", dev))
ANSWER(cuCtxSetCurrent, (CUcontext ctx), current = ctx)
ANSWER(cuCtxGetDevice, (CUdevice *device), *device = current ? current->device : 0)
ANSWER(cuModuleLoadData, (CUmodule *module, const void *image), *module = NULL)
ANSWER(cuStreamCreate, (CUstream *phStream, unsigned Flags), *phStream = gpu_new_stream(current->device))
ANSWER(cuMemAlloc, (CUdeviceptr *dptr, size_t bytesize), *dptr = 1 << 20)
ANSWER(cuDevicePrimaryCtxReset, (CUdevice dev), gpu_drain(NULL); contexts[dev].alive = false)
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

static CUgraphNode add_node(CUgraph graph, work content)
{
    if (graph->count == GW_COUNT_OF(graph->nodes))
        abort();
    CUgraphNode node = keep(sizeof *node);
    node->content = content;
    node->content.node = graph->id << 32 | graph->count;
    graph->nodes[graph->count++] = node;
    tell_of_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, current,
                     (CUpti_GraphData){.graph = graph, .node = node});
    return node;
}

static CUresult submit(CUstream stream, work content)
{
    content.correlation = call.correlationId;
    if (stream->capturing)
        add_node(stream->capturing, content);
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

CUresult cuGraphAddHostNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                            const CUgraphNode *dependencies, size_t numDependencies,
                            const CUDA_HOST_NODE_PARAMS *nodeParams)
{
    enter(__func__, NULL, &(cuGraphAddHostNode_params){.nodeParams = nodeParams}, NULL);
    *phGraphNode =
        add_node(hGraph, (work){.host_function = nodeParams->fn, .argument = nodeParams->userData});
    return leave();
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

CUresult cuStreamSynchronize(CUstream hStream)
{
    enter(__func__, "cudaStreamSynchronize_v3020", NULL, NULL);
    gpu_drain(hStream);
    return leave();
}

static CUgraph new_graph(void)
{
    static _Atomic uint64_t last_id;
    CUgraph graph = keep(sizeof *graph);
    graph->id = ++last_id;
    return graph;
}

/* clang-format off */
ANSWER(cuGraphCreate, (CUgraph *phGraph, unsigned flags), *phGraph = new_graph())
ANSWER(cuStreamBeginCapture, (CUstream hStream, CUstreamCaptureMode mode), hStream->capturing = new_graph())
ANSWER(cuStreamEndCapture, (CUstream hStream, CUgraph *phGraph), *phGraph = hStream->capturing; hStream->capturing = NULL)
/* clang-format on */

static CUresult clone_nodes(CUgraph clone, CUgraph originalGraph)
{
    for (size_t i = 0; i < originalGraph->count; i++) {
        CUgraphNode original = originalGraph->nodes[i], node = add_node(clone, original->content);
        tell_of_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, current,
                         (CUpti_GraphData){.graph = clone, .node = node, .originalNode = original});
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *phGraphClone, CUgraph originalGraph)
{
    return clone_nodes(*phGraphClone = new_graph(), originalGraph);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                  const CUgraphNode *dependencies, size_t numDependencies,
                                  CUgraph childGraph)
{
    return clone_nodes(hGraph, childGraph);
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    for (size_t i = 0; i < hGraph->count; i++)
        tell_of_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, current,
                         (CUpti_GraphData){.graph = hGraph, .node = hGraph->nodes[i]});
    return CUDA_SUCCESS;
}

/* An executable graph is a clone. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags)
{
    enter(__func__, NULL, &(cuGraphInstantiateWithFlags_params){phGraphExec, hGraph, flags}, NULL);
    CUgraph clone;
    cuGraphClone(&clone, hGraph);
    *phGraphExec = (CUgraphExec)clone;
    return leave();
}

CUresult cuGraphExecUpdate(CUgraphExec hGraphExec, CUgraph hGraph,
                           CUgraphExecUpdateResultInfo *resultInfo)
{
    enter(__func__, NULL, &(cuGraphExecUpdate_v2_params){hGraphExec, hGraph, resultInfo}, NULL);
    for (size_t i = 0; i < hGraph->count; i++) {
        work *content = &((CUgraph)hGraphExec)->nodes[i]->content;
        content->argument = hGraph->nodes[i]->content.argument;
    }
    return leave();
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    enter(__func__, NULL, &(cuGraphLaunch_params){hGraphExec, hStream}, NULL);
    CUgraph graph = (CUgraph)hGraphExec;
    for (size_t i = 0; i < graph->count; i++) {
        work content = graph->nodes[i]->content;
        content.correlation = call.correlationId;
        gpu_queue(hStream, content);
    }
    return leave();
}
