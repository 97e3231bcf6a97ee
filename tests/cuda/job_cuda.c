/* cuda-job's steps on the CUDA driver and CUPTI. */
#include <cudaProfiler.h>
#include <cupti.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/cuda/job.h"

/* Spins for as many nanoseconds as its argument says. */
static const char spin_source[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                                  ".entry spin(.param .u64 length) {\n"
                                  "  .reg .u64 end, now; .reg .pred early;\n"
                                  "  ld.param.u64 end, [length];\n"
                                  "  mov.u64 now, %globaltimer; add.u64 end, end, now;\n"
                                  "again:\n"
                                  "  mov.u64 now, %globaltimer; setp.lt.u64 early, now, end;\n"
                                  "  @early bra again;\n"
                                  "  ret;\n}\n";

/* The streams before these do not block. */
enum {
    LEGACY = 4,
    FIRST_BLOCKING
};

typedef struct {
    CUcontext context;
    CUfunction spin;
    CUdeviceptr memory;
    CUstream streams[FIRST_BLOCKING + 2];
} gpu;

static gpu gpus[4];
static CUevent events[8];
static _Thread_local int device_number, stream_number;
static CUgraph graph;
static CUgraphExec executable;

static gpu *current(void)
{
    gpu *chosen = &gpus[device_number];
    if (!chosen->context) {
        CUmodule module;
        CHECK(cuInit(0));
        CHECK(cuDevicePrimaryCtxRetain(&chosen->context, device_number));
        CHECK(cuCtxSetCurrent(chosen->context));
        CHECK(cuModuleLoadData(&module, spin_source));
        CHECK(cuModuleGetFunction(&chosen->spin, module, "spin"));
        CHECK(cuMemAlloc(&chosen->memory, JOB_MEMORY));
        for (int i = 0; i < LEGACY; i++)
            CHECK(cuStreamCreate(&chosen->streams[i], CU_STREAM_NON_BLOCKING));
    }
    CHECK(cuCtxSetCurrent(chosen->context));
    return chosen;
}

CUstream job_stream(void)
{
    CUstream *chosen = &current()->streams[stream_number];
    if (!*chosen && stream_number >= FIRST_BLOCKING)
        CHECK(cuStreamCreate(chosen, CU_STREAM_DEFAULT));
    return *chosen;
}

char *job_memory(void)
{
    return (char *)current()->memory;
}

static void kernel(arguments given)
{
    uint64_t length = (uint64_t)given.numbers[0] * 1000;
    CHECK(cuLaunchKernel(current()->spin, 2, 1, 1, 32, 1, 1, 0, job_stream(), (void *[]){&length},
                         NULL));
}

static void copy(arguments given)
{
    static char source[1 << 16];
    CHECK(cuMemcpyHtoDAsync(current()->memory, source, (size_t)given.numbers[0], job_stream()));
}

static void copy_to_peer(arguments given)
{
    const gpu *from = current(), *to = &gpus[given.numbers[1]];
    CHECK(cuMemcpyPeerAsync(to->memory, to->context, from->memory, from->context,
                            (size_t)given.numbers[0], job_stream()));
}

static CUevent event_of(arguments given)
{
    CUevent *chosen = &events[given.numbers[0]];
    current();
    if (!*chosen)
        CHECK(cuEventCreate(chosen, CU_EVENT_DISABLE_TIMING));
    return *chosen;
}

#define POLL(query)                         \
    while ((query) == CUDA_ERROR_NOT_READY) \
    usleep(100)

static void reset(arguments given)
{
    (void)given;
    CHECK(cuDevicePrimaryCtxReset(device_number));
    gpus[device_number] = (gpu){0};
}

/* Goes by way of a clone, and destroys both graphs, as frameworks do. */
static void end_capture(void)
{
    CUgraph clone;
    CHECK(cuStreamEndCapture(job_stream(), &graph));
    CHECK(cuGraphClone(&clone, graph));
    CHECK(cuGraphDestroy(graph));
    CHECK(cuGraphInstantiateWithFlags(&executable, clone, 0));
    CHECK(cuGraphDestroy(clone));
}

static void end_child(void)
{
    CUgraph parent;
    CUgraphNode child;
    CHECK(cuStreamEndCapture(job_stream(), &graph));
    CHECK(cuGraphCreate(&parent, 0));
    CHECK(cuGraphAddChildGraphNode(&child, parent, NULL, 0, graph));
    CHECK(cuGraphInstantiateWithFlags(&executable, parent, 0));
}

/* Two copies as children, with an empty node between them. */
static void end_twice(void)
{
    CUgraph parent;
    CUgraphNode first, between, second;
    CHECK(cuStreamEndCapture(job_stream(), &graph));
    CHECK(cuGraphCreate(&parent, 0));
    CHECK(cuGraphAddChildGraphNode(&first, parent, NULL, 0, graph));
    CHECK(cuGraphAddEmptyNode(&between, parent, &first, 1));
    CHECK(cuGraphAddChildGraphNode(&second, parent, &between, 1, graph));
    CHECK(cuGraphInstantiateWithFlags(&executable, parent, 0));
}

static void end_update(void)
{
    CUgraphExecUpdateResultInfo result;
    CHECK(cuStreamEndCapture(job_stream(), &graph));
    CHECK(cuGraphExecUpdate(executable, graph, &result));
}

/* As a program that is linked with CUPTI would find it. */
static void *cupti_symbol(const char *name)
{
    char file[32];
    snprintf(file, sizeof file, "libcupti.so.%d", getenv("STAND_IN") ? 13 : CUDA_VERSION / 1000);
    CHECK(!dlopen(file, RTLD_NOW | RTLD_GLOBAL));
    return dlsym(RTLD_DEFAULT, name);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

static void ignore_call(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *call)
{
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most)
{
    *buffer = calloc(1, *size = 1 << 16);
    *most = 0;
}

static void free_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t filled)
{
    free(buffer);
}

#define CUPTI(name) ((__typeof__(&(name)))cupti_symbol(#name))

static void subscribe(arguments given)
{
    CUpti_SubscriberHandle subscriber;
    printf("subscribing gave %d\n", CUPTI(cuptiSubscribe)(&subscriber, ignore_call, NULL));
}

static void take_buffers(arguments given)
{
    CHECK(CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, free_buffer));
    CHECK(CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

static void say_if_traced(arguments given)
{
    puts(((bool (*)(void))cupti_symbol("stand_in_traces_kernels"))() ? "traced" : "not traced");
}

static void say_if_attached(arguments given)
{
    puts(((bool (*)(void))cupti_symbol("stand_in_is_attached"))() ? "attached" : "detached");
}

/* As a static CUDA runtime calls the driver. */
#define BY_POINTER(name) ((__typeof__(&(name)))dlsym(RTLD_DEFAULT, #name))

static void say_if_heard(arguments given)
{
    bool (*reports)(const char *) = (bool (*)(const char *))cupti_symbol("stand_in_reports");
    bool plain = reports("cuLaunchKernel"), extended = reports("cuLaunchKernelEx");
    if (plain == extended)
        puts(plain ? "heard" : "not heard");
    else
        puts(plain ? "plain heard" : "extended heard");
}

JOB_STEP(start, current())
JOB_STEP(choose_device, device_number = (int)given.numbers[0])
JOB_STEP(choose_stream, stream_number = (int)given.numbers[0])
JOB_STEP(set, CHECK(cuMemsetD8Async(current()->memory, 0, (size_t)given.numbers[0], job_stream())))
JOB_STEP(copy_within, CHECK(cuMemcpyDtoDAsync(current()->memory + JOB_MEMORY / 2, current()->memory,
                                              (size_t)given.numbers[0], job_stream())))
JOB_STEP(synchronize, CHECK(cuStreamSynchronize(job_stream())))
JOB_STEP(synchronize_device, current(); CHECK(cuCtxSynchronize()))
JOB_STEP(record, CHECK(cuEventRecord(event_of(given), job_stream())))
JOB_STEP(wait_for, CHECK(cuStreamWaitEvent(job_stream(), event_of(given), 0)))
JOB_STEP(synchronize_event, CHECK(cuEventSynchronize(event_of(given))))
JOB_STEP(query_event, (void)cuEventQuery(event_of(given)))
JOB_STEP(poll_event, POLL(cuEventQuery(event_of(given))))
JOB_STEP(poll_stream, POLL(cuStreamQuery(job_stream())))
JOB_STEP(begin_capture, CHECK(cuStreamBeginCapture(job_stream(), CU_STREAM_CAPTURE_MODE_RELAXED)))
JOB_STEP(replay, CHECK(cuGraphLaunch(executable, job_stream())))
JOB_STEP(replay_by_pointer, CHECK(BY_POINTER(cuGraphLaunch)(executable, job_stream())))
JOB_STEP(synchronize_by_pointer, CHECK(BY_POINTER(cuStreamSynchronize)(job_stream())))
JOB_STEP(start_profiler, current(); CHECK(cuProfilerStart()))
JOB_STEP(stop_profiler, CHECK(cuProfilerStop()))

const step cuda_steps[] = {
    {"init", 0, start, NULL},
    {"device", 1, choose_device, NULL},
    {"stream", 1, choose_stream, NULL},
    {"kernel", 1, kernel, NULL}, /* microseconds */
    {"copy", 1, copy, NULL},     /* bytes */
    {"memset", 1, set, NULL},
    {"sync", 0, synchronize, NULL},
    {"sync-device", 0, synchronize_device, NULL},
    {"copy-within", 1, copy_within, NULL},
    {"copy-to", 2, copy_to_peer, NULL}, /* bytes and GPU */
    {"record", 1, record, NULL},        /* an event's number */
    {"wait", 1, wait_for, NULL},
    {"sync-event", 1, synchronize_event, NULL},
    {"query", 1, query_event, NULL},
    {"poll-event", 1, poll_event, NULL},
    {"poll", 0, poll_stream, NULL},
    {"reset", 0, reset, NULL},
    {"capture", 0, begin_capture, end_capture},
    {"capture-as-child", 0, begin_capture, end_child},
    {"capture-twice", 0, begin_capture, end_twice},
    {"update", 0, begin_capture, end_update},
    {"replay", 0, replay, NULL},
    {"replay-by-pointer", 0, replay_by_pointer, NULL},
    {"sync-by-pointer", 0, synchronize_by_pointer, NULL},
    {"profiler-start", 0, start_profiler, NULL},
    {"profiler-stop", 0, stop_profiler, NULL},
    {"subscribe", 0, subscribe, NULL},
    {"take-buffers", 0, take_buffers, NULL},
    {"say-if-attached", 0, say_if_attached, NULL},
    {"say-if-heard", 0, say_if_heard, NULL},
    {"say-if-traced", 0, say_if_traced, NULL},
    {0},
};
