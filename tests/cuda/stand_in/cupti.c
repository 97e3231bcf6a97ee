/* A stand-in for CUPTI. As in the real one, work reserves room in a buffer when it is launched; a
 * flush fills records in, in that order, up to the first unfinished one, and goes on in the next
 * buffer only if per-thread buffers are off; and buffers come back in order once they are complete,
 * unless the flush is forced.
 *
 * STAND_IN_FAULT spoils every fifth record (zero, reversed, dropped, withheld) or a whole function
 * (drops-unknown, too-new, taken, cuda-12). */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "base/number.h"
#include "tests/cuda/stand_in/gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* A function's id is its place here. Ids of both domains share the list. */
static const char *const names[] = {"INVALID",
                                    "cuLaunchKernel",
                                    "cuLaunchKernelEx",
                                    "cuLaunchHostFunc",
                                    "cuGraphAddHostNode",
                                    "cuMemcpyHtoDAsync_v2",
                                    "cuMemsetD8Async",
                                    "cuStreamSynchronize",
                                    "cuGraphInstantiateWithFlags",
                                    "cuGraphExecUpdate_v2",
                                    "cuGraphLaunch",
                                    "cuProfilerStart",
                                    "cuProfilerStop",
                                    "cuMemcpyDtoDAsync_v2",
                                    "cuMemcpyPeerAsync",
                                    "cuStreamCreate",
                                    "cuStreamQuery",
                                    "cuStreamWaitEvent",
                                    "cuStreamBeginCapture_v2",
                                    "cuStreamEndCapture",
                                    "cuEventRecord",
                                    "cuEventQuery",
                                    "cuEventSynchronize",
                                    "cuCtxSynchronize",
                                    "cuCtxGetCurrent",
                                    "cudaLaunchKernel_v7000",
                                    "cudaMemcpyAsync_v3020",
                                    "cudaStreamSynchronize_v3020"};

/* Larger than CUDA 12's records, as later releases' are. */
typedef union {
    CUpti_Activity any;
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemcpyPtoP4 peer_copy;
    CUpti_ActivityMemset4 set;
    CUpti_ActivityGraphTrace graph;
    char room[216];
} record;

typedef struct buffer {
    record *records;
    const work *works[256];
    size_t capacity, reserved, filled;
    struct buffer *next;
} buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static buffer *oldest, *newest;
static size_t dropped;
static bool per_thread = true;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static CUpti_TimestampCallbackFunc clock_function;
static CUpti_CallbackFunc subscribed;
static atomic_bool is_subscribed, is_finalized;
static atomic_uint attachments;
static atomic_bool overwritten[1 << 20]; /* by correlation */
static _Thread_local bool in_exit_callback;
static atomic_bool kinds[CUPTI_ACTIVITY_KIND_COUNT], callbacks[CUPTI_CB_DOMAIN_SIZE][64];

static bool fault_is(const char *name)
{
    return variable_is("STAND_IN_FAULT", name);
}

static bool spoils(const work *done, const char *fault)
{
    return done->correlation % 5 == 0 && fault_is(fault);
}

static void on_call(CUpti_CallbackDomain domain, CUpti_CallbackData *call)
{
    in_exit_callback = call->callbackSite == CUPTI_API_EXIT;
    for (CUpti_CallbackId id = 0; id < GW_COUNT_OF(names); id++)
        if (callbacks[domain][id] && strcmp(names[id], call->functionName) == 0)
            subscribed(NULL, domain, id, call);
    in_exit_callback = false;
}

static void on_resource(CUpti_CallbackId id, CUpti_ResourceData *resource)
{
    if (callbacks[CUPTI_CB_DOMAIN_RESOURCE][id])
        subscribed(NULL, CUPTI_CB_DOMAIN_RESOURCE, id, resource);
}

static void add_buffer(void)
{
    uint8_t *bytes;
    size_t size, most;
    request(&bytes, &size, &most);
    buffer *added = keep(sizeof *added);
    added->records = (record *)bytes;
    added->capacity = (size_t)gw_min((int64_t)(size / sizeof(record)), GW_COUNT_OF(added->works));
    *(oldest ? &newest->next : &oldest) = added;
    newest = added;
}

static void on_work(const work *queued)
{
    bool is_hidden = queued->node && !queued->entry && kinds[CUPTI_ACTIVITY_KIND_GRAPH_TRACE];
    if (!kinds[queued->kind] || is_hidden || spoils(queued, "withheld"))
        return;
    pthread_mutex_lock(&lock);
    if (spoils(queued, "dropped")) {
        dropped++;
    } else {
        if (!oldest || newest->reserved == newest->capacity)
            add_buffer();
        newest->works[newest->reserved++] = queued;
    }
    pthread_mutex_unlock(&lock);
}

/* The real one crashes, or the GPU does, where this aborts. */
static void on_graph(CUgraph graph, bool is_launched)
{
    bool is_whole = kinds[CUPTI_ACTIVITY_KIND_GRAPH_TRACE];
    if (!is_launched) {
        graph->can_be_whole = is_whole;
    } else if (is_finalized ? graph->is_spoilt : is_whole && !graph->can_be_whole) {
        abort();
    } else if (!is_finalized) {
        bool is_traced = kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
        if (is_whole)
            overwritten[graph->traced_by % GW_COUNT_OF(overwritten)] = true;
        else if (is_traced)
            graph->traced_by = gpu_last_correlation;
        graph->traced_in = is_traced ? attachments : graph->traced_in;
        graph->is_spoilt = is_whole || (!is_traced && graph->traced_in == attachments);
    }
}

static int64_t stamp_now(void)
{
    if (clock_function)
        return (int64_t)clock_function();
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    return wall.tv_sec * INT64_C(1000000000) + wall.tv_nsec;
}

/* What turns the GPU's times into the clock that CUPTI stamps with, as of now. An interruption can
 * only add to a reading, so the least of several is taken. */
static int64_t clock_offset(void)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < 16; i++) {
        int64_t before = gpu_now();
        least = gw_min(least, stamp_now() - before);
    }
    return least;
}

#define GRAPH_FIELDS                                                          \
    .kind = done->kind, .start = start, .end = end, .deviceId = done->device, \
    .streamId = done->stream, .correlationId = done->correlation,             \
    .graphId = (uint32_t)(done->node >> 32)
#define COMMON_FIELDS GRAPH_FIELDS, .graphNodeId = done->node

static void fill(record *out, const work *done, int64_t offset)
{
    bool timed = done->end != 0 && !spoils(done, "zero");
    int64_t began =
        gw_max(done->queued, done->start - (done->kernel ? done->kernel->head_start : 0));
    began = done->entry ? done->entry->end : began;
    uint64_t start = timed ? (uint64_t)(began + offset) : 0;
    uint64_t end = timed ? (uint64_t)(done->end + offset) : 0;
    /* Whole replays write over the stamps of the last traced one, but for its very first. */
    if (timed && done->node && !done->entry &&
        overwritten[done->correlation % GW_COUNT_OF(overwritten)]) {
        start += (uint32_t)done->node ? 30000000 : 0;
        end = (uint32_t)done->node == 5 ? start - 1 : end + 30000000;
    }
    if (spoils(done, "reversed"))
        end = start - 1;
    if (done->entry)
        out->graph = (CUpti_ActivityGraphTrace){GRAPH_FIELDS};
    else if (done->kernel)
        out->kernel = (CUpti_ActivityKernel9){COMMON_FIELDS,
                                              .name = done->kernel->name,
                                              .gridX = (int32_t)done->blocks,
                                              .gridY = 1,
                                              .gridZ = 1,
                                              .blockX = (int32_t)done->threads,
                                              .blockY = 1,
                                              .blockZ = 1,
                                              .registersPerThread = 16};
    else if (done->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        out->set = (CUpti_ActivityMemset4){COMMON_FIELDS, .bytes = done->bytes,
                                           .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};
    else if (done->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        out->peer_copy = (CUpti_ActivityMemcpyPtoP4){COMMON_FIELDS,
                                                     .bytes = done->bytes,
                                                     .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                                     .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                                     .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                                     .srcDeviceId = done->device,
                                                     .dstDeviceId = done->to_device};
    else
        out->copy = (CUpti_ActivityMemcpy5){
            COMMON_FIELDS, .bytes = done->bytes,
            .copyKind = done->within_gpu ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOD
                                         : CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
            .srcKind = done->within_gpu ? CUPTI_ACTIVITY_MEMORY_KIND_DEVICE
                                        : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
            .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    int64_t offset = clock_offset();
    pthread_mutex_lock(&lock);
    for (buffer *each = oldest; each; each = each->next) {
        for (; each->filled < each->reserved && (flag || each->works[each->filled]->end);
             each->filled++)
            fill(&each->records[each->filled], each->works[each->filled], offset);
        if (per_thread && each->filled < each->reserved)
            break;
    }
    while (oldest && oldest->filled == oldest->reserved) {
        buffer *head = oldest;
        oldest = head->next;
        complete(NULL, 0, (uint8_t *)head->records, head->capacity * sizeof(record),
                 head->filled * sizeof(record));
        free(head);
    }
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): `buffer` is a type here */
CUptiResult cuptiActivityGetNextRecord(uint8_t *bytes, size_t size, CUpti_Activity **previous)
{
    record *next = *previous ? (record *)*previous + 1 : (record *)bytes;
    if ((uint8_t *)(next + 1) > bytes + size)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    if (next->any.kind == CUPTI_ACTIVITY_KIND_INVALID)
        return CUPTI_ERROR_INVALID_KIND;
    *previous = &next->any;
    return CUPTI_SUCCESS;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): `dropped` is taken */
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *count)
{
    pthread_mutex_lock(&lock);
    *count = dropped;
    dropped = 0;
    pthread_mutex_unlock(&lock);
    return fault_is("drops-unknown") ? CUPTI_ERROR_UNKNOWN : CUPTI_SUCCESS;
}

/* Attaching and detaching hold up all calls until the GPUs are idle. */
static void wait_for_gpus(void)
{
    gpu_holds_calls = true;
    gpu_drain(ALL_GPUS);
    gpu_holds_calls = false;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    if (fault_is("too-new"))
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (is_subscribed || fault_is("taken"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    wait_for_gpus();
    subscribed = callback;
    is_subscribed = true;
    is_finalized = false;
    attachments++;
    gpu_last_correlation = 0;
    gpu_attached_tool = (gpu_tool){on_call, on_resource, on_work, on_graph};
    return CUPTI_SUCCESS;
}

/* As its guide demands of a program with threads, only within a callback. */
CUptiResult cuptiFinalize(void)
{
    if (!in_exit_callback)
        abort();
    wait_for_gpus();
    clock_function = NULL;
    for (size_t kind = 0; kind < GW_COUNT_OF(kinds); kind++)
        kinds[kind] = false;
    for (size_t domain = 0; domain < GW_COUNT_OF(callbacks); domain++)
        for (size_t id = 0; id < GW_COUNT_OF(*callbacks); id++)
            callbacks[domain][id] = false;
    is_subscribed = false;
    is_finalized = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    if (cbid >= GW_COUNT_OF(names) ||
        (domain == CUPTI_CB_DOMAIN_RUNTIME_API) != (strncmp(names[cbid], "cuda", 4) == 0))
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = names[cbid];
    return CUPTI_SUCCESS;
}

#define ALWAYS(function, parameters, statement) \
    CUptiResult function parameters             \
    {                                           \
        statement;                              \
        return CUPTI_SUCCESS;                   \
    }
/* clang-format off */
ALWAYS(cuptiActivityEnable, (CUpti_ActivityKind kind), pthread_mutex_lock(&lock); kinds[kind] = true; pthread_mutex_unlock(&lock))
ALWAYS(cuptiActivityDisable, (CUpti_ActivityKind kind), pthread_mutex_lock(&lock); kinds[kind] = false; pthread_mutex_unlock(&lock))
ALWAYS(cuptiActivityFlushPeriod, (uint32_t time), (void)time)
ALWAYS(cuptiActivitySetAttribute, (CUpti_ActivityAttribute attr, size_t *valueSize, void *value), per_thread = attr == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER ? *(uint8_t *)value : per_thread)
ALWAYS(cuptiActivityRegisterCallbacks, (CUpti_BuffersCallbackRequestFunc funcBufferRequested, CUpti_BuffersCallbackCompleteFunc funcBufferCompleted), request = funcBufferRequested; complete = funcBufferCompleted)
ALWAYS(cuptiActivityRegisterTimestampCallback, (CUpti_TimestampCallbackFunc funcTimestamp), clock_function = funcTimestamp)
ALWAYS(cuptiEnableCallback, (uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain, CUpti_CallbackId cbid), callbacks[domain][cbid] = enable)
ALWAYS(cuptiGetDeviceId, (CUcontext context, uint32_t *deviceId), *deviceId = (uint32_t)context->device)
ALWAYS(cuptiGetGraphExecId, (CUgraphExec graphExec, uint32_t *pId), *pId = (uint32_t)((CUgraph)graphExec)->id)
ALWAYS(cuptiGetGraphNodeId, (CUgraphNode node, uint64_t *nodeId), *nodeId = node->content.node)
ALWAYS(cuptiGetResultString, (CUptiResult result, const char **str), *str = "CUPTI_ERROR_OF_THE_STAND_IN")
ALWAYS(cuptiGetStreamIdEx, (CUcontext context, CUstream stream, uint8_t perThreadStream, uint32_t *streamId), *streamId = gpu_stream(stream, context->device)->id)
ALWAYS(cuptiUnsubscribe, (CUpti_SubscriberHandle subscriber), is_subscribed = false; memset((void *)callbacks, 0, sizeof callbacks))
ALWAYS(cuptiGetVersion, (uint32_t *version), *version = fault_is("cuda-12") ? 26 : 130001)
/* clang-format on */

bool stand_in_is_attached(void);
bool stand_in_is_attached(void)
{
    return is_subscribed;
}

/* For a test to ask whether kernels are being traced. */
bool stand_in_traces_kernels(void);
bool stand_in_traces_kernels(void)
{
    return kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
}

bool stand_in_reports(const char *function);
bool stand_in_reports(const char *function)
{
    size_t id = 0;
    while (strcmp(names[id], function) != 0)
        id++;
    return callbacks[CUPTI_CB_DOMAIN_DRIVER_API][id];
}
