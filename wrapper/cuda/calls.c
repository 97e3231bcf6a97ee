#include "wrapper/cuda/calls.h"

#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdatomic.h>

#include "format/operation.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/activity.h"
#include "wrapper/cuda/dependencies.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/cuda/every_call.h"
#include "wrapper/cuda/graph_edges.h"
#include "wrapper/cuda/polling.h"
#include "wrapper/cuda/session.h"
#include "wrapper/mpi/nesting.h"
#include "wrapper/stacks/sites.h"

/* What a function means beyond its row. */
typedef enum {
    PLAIN,
    KERNEL,
    KERNEL_EX,
    COPY,
    GRAPH_LAUNCH,
    HOST_FUNCTION,
    HOST_NODE,
    INSTANTIATE,
    UPDATE,
    DESTROY,
    PROFILER_START,
    PROFILER_STOP,
} role;

enum {
    NO_ROW = -1
};

typedef struct {
    const char *pattern; /* for the name without endings such as _v2 and _ptsz */
    int kind;            /* a gw_call_kind, or NO_ROW */
    role role;
} rule;

/* The first that fits holds. Every runtime call goes through the driver with the same correlation,
 * so launches, which are many, are only heard there. */
static const rule rules[] = {
    {"cuLaunchKernelEx", GW_CALL_LAUNCH, KERNEL_EX},
    {"cuLaunch?(Cooperative)Kernel", GW_CALL_LAUNCH, KERNEL},
    {"cuLaunchCooperativeKernelMultiDevice", GW_CALL_LAUNCH, PLAIN},
    {"cuGraphLaunch", GW_CALL_LAUNCH, GRAPH_LAUNCH},
    {"cuMemsetD*", GW_CALL_LAUNCH, PLAIN},
    {"cu?(da)Memcpy*", GW_CALL_COPY, COPY},
    {"cu?(da)@(Ctx|Device|Thread|Stream|Event)Synchronize", GW_CALL_SYNC, PLAIN},
    {"cuda@(Malloc|Free)*Async", NO_ROW, PLAIN},
    {"cuda@(Malloc*|Free*|HostAlloc|HostRegister|HostUnregister|DeviceReset)", GW_CALL_SYNC, PLAIN},
    {"cuMem@(Alloc?(Pitch|Host|Managed)|Free?(Host)|Host@(Alloc|Register|Unregister))",
     GW_CALL_SYNC, PLAIN},
    {"cu@(CtxDestroy|DevicePrimaryCtxReset)", GW_CALL_SYNC, PLAIN},
    {"cuLaunchHostFunc", NO_ROW, HOST_FUNCTION},
    {"cuGraphAddHostNode", NO_ROW, HOST_NODE}, /* how NCCL before 2.26 captures a host function */
    {"cuGraphInstantiate*", NO_ROW, INSTANTIATE},
    {"cuGraphExecUpdate", NO_ROW, UPDATE},
    {"cuGraphExecDestroy", NO_ROW, DESTROY},
    {"cuProfilerStart", NO_ROW, PROFILER_START},
    {"cuProfilerStop", NO_ROW, PROFILER_STOP},
};

typedef struct {
    const rule *rule;
    int64_t name;
    bool may_pause; /* it is a launch, under --sample or --watch */
    bool is_paused; /* under the lock of gw_calls_follow_window() */
} function;

static function driver_functions[GW_CUPTI_MOST_IDS], runtime_functions[GW_CUPTI_MOST_IDS];
static const gw_launch_observer *_Atomic observer;
static CUpti_SubscriberHandle own_subscriber;
static atomic_bool nccl_needs_launches;

/* Calls in progress whose callback must stay until they return, or they would look stuck. */
static atomic_int pausing_calls;

/* The outermost call in progress on this thread. */
static _Thread_local struct {
    const function *function;
    uint32_t correlation;
    int64_t start;
    uint64_t period;
    bool on, keep_open_call, is_open_call, is_pausing_call;
    CUgraphNode node;
    CUgraph graph;
    bool reports_copies;
    CUstream copy_stream;
} current;

void gw_calls_observe(const gw_launch_observer *new_observer)
{
    observer = new_observer;
}

void gw_calls_keep_open_call(bool keep)
{
    current.keep_open_call = keep;
}

void gw_calls_report_copies(bool report, const void *stream)
{
    current.reports_copies = report;
    current.copy_stream = (CUstream)stream;
}

static bool succeeded(const CUpti_CallbackData *call)
{
    return gw_cupti_driver_result(call) == CUDA_SUCCESS;
}

static gw_launch launch_on(CUstream stream, const CUpti_CallbackData *call)
{
    int64_t thread = gw_record_thread();
    int64_t number = (int64_t)(intptr_t)stream;
    if (stream == CU_STREAM_PER_THREAD)
        number = -thread;
    else if (!stream || stream == CU_STREAM_LEGACY)
        number = call->contextUid;
    return (gw_launch){.time = current.start,
                       .thread = thread,
                       .correlation = call->correlationId,
                       .stream_handle = stream,
                       .stream = number,
                       .node = current.node,
                       .graph = current.graph,
                       .recorded = current.on && gw_device_context_is_traced(call->context)};
}

static void note_nccl_without_plugin(void)
{
    if (gw_recorder_traces(GW_TRACE_NCCL))
        GW_RECORD_NOTE_ONCE(
            GW_NOTE_LOSS,
            "NCCL did not load gpuwrap's profiler plugin, so its kernels count as "
            "communication but have no sizes, peers or waits; that needs NCCL 2.24 or "
            "later, and NCCL_PROFILER_PLUGIN left as gpuwrap set it");
}

static void kernel_launched(role what, const CUpti_CallbackData *call)
{
    if (!current.node)
        gw_activity_expect_kernel(current.period);
    if (!call->symbolName || !gw_kernel_is_nccl(call->symbolName))
        return;
    const gw_launch_observer *nccl = observer;
    if (!nccl) {
        note_nccl_without_plugin();
        return;
    }
    gw_launch launch =
        launch_on(what == KERNEL_EX ? GW_ARGUMENTS(cuLaunchKernelEx, call)->config->hStream
                                    : GW_ARGUMENTS(cuLaunchCooperativeKernel, call)->hStream,
                  call);
    nccl->nccl_kernel_launched(&launch);
}

static void tell_of_entry(const gw_launch_observer *nccl, role what, const CUpti_CallbackData *call)
{
    if (what == GRAPH_LAUNCH)
        nccl->graph_coming(GW_ARGUMENTS(cuGraphLaunch, call)->hGraph);
    else if (what == HOST_FUNCTION)
        nccl->host_function_coming(GW_ARGUMENTS(cuLaunchHostFunc, call)->fn,
                                   GW_ARGUMENTS(cuLaunchHostFunc, call)->userData);
    else if (what == HOST_NODE && GW_ARGUMENTS(cuGraphAddHostNode, call)->nodeParams)
        nccl->host_function_coming(GW_ARGUMENTS(cuGraphAddHostNode, call)->nodeParams->fn,
                                   GW_ARGUMENTS(cuGraphAddHostNode, call)->nodeParams->userData);
    else if (what == INSTANTIATE)
        nccl->instantiating();
    else if (what == DESTROY)
        nccl->executable_gone(GW_ARGUMENTS(cuGraphExecDestroy, call)->hGraphExec);
}

static void tell_of_exit(const gw_launch_observer *nccl, role what, const CUpti_CallbackData *call)
{
    if (what == INSTANTIATE) {
        nccl->instantiated(
            succeeded(call) ? *GW_ARGUMENTS(cuGraphInstantiateWithFlags, call)->phGraphExec : NULL);
    } else if (what == GRAPH_LAUNCH && succeeded(call)) {
        gw_launch launch = launch_on(GW_ARGUMENTS(cuGraphLaunch, call)->hStream, call);
        nccl->graph_launched(GW_ARGUMENTS(cuGraphLaunch, call)->hGraph, &launch);
    } else if (what == COPY && current.reports_copies && succeeded(call)) {
        gw_launch launch = launch_on(current.copy_stream, call);
        nccl->copy_launched(&launch);
    } else if (what == UPDATE && succeeded(call)) {
        nccl->executable_updated(GW_ARGUMENTS(cuGraphExecUpdate_v2, call)->hGraphExec,
                                 GW_ARGUMENTS(cuGraphExecUpdate_v2, call)->hGraph);
    }
}

static void follow_graph(role what, const CUpti_CallbackData *call)
{
    if (what == INSTANTIATE)
        gw_graph_edges_instantiated(
            succeeded(call) ? *GW_ARGUMENTS(cuGraphInstantiateWithFlags, call)->phGraphExec : NULL,
            GW_ARGUMENTS(cuGraphInstantiateWithFlags, call)->hGraph);
    else if (what == GRAPH_LAUNCH && current.on && gw_device_context_is_traced(call->context))
        gw_graph_edges_write(GW_ARGUMENTS(cuGraphLaunch, call)->hGraph, current.start);
}

/* Whether it goes unheard between windows. NCCL launches with cuLaunchKernelEx(). */
static bool pauses(const function *called)
{
    return called->may_pause && !(called->rule->role == KERNEL_EX && nccl_needs_launches);
}

static void count_as_pausing(bool pausing)
{
    if (current.is_pausing_call != pausing)
        pausing_calls += pausing ? 1 : -1;
    current.is_pausing_call = pausing;
}

static void enter(const function *called, const CUpti_CallbackData *call)
{
    if (current.function && current.correlation == call->correlationId)
        return;
    count_as_pausing(pauses(called));
    if (current.is_pausing_call && !gw_recorder_is_on()) {
        count_as_pausing(false);
        return;
    }
    role what = called->rule->role;
    const gw_launch_observer *nccl = observer;
    if (what == PROFILER_START || what == PROFILER_STOP)
        gw_window_on_profiler_call(what == PROFILER_START);
    else if (nccl)
        tell_of_entry(nccl, what, call);
    if (what == INSTANTIATE)
        gw_graph_edges_instantiating();
    else if (what == DESTROY)
        gw_graph_edges_forget(GW_ARGUMENTS(cuGraphExecDestroy, call)->hGraphExec);
    else if (called->rule->kind != NO_ROW)
        gw_polling_interrupt((gw_call_kind)called->rule->kind);

    current.function = called;
    current.correlation = call->correlationId;
    current.node = NULL;
    current.on = gw_recorder_is_on();
    current.period = gw_activity_period();
    current.start = gw_now();
    /* A call from within MPI or NCCL, such as a staging copy, is not what the thread waits for. */
    current.is_open_call =
        called->rule->kind != NO_ROW && !current.keep_open_call && !gw_mpi_is_in_call();
    if (current.is_open_call)
        gw_call_enter(called->name, current.start, NULL, 0);
}

static void write_row(const function *called, const CUpti_CallbackData *call)
{
    int64_t end = gw_now();
    /* A launch that was captured, or failed, has nothing on the GPU to go with it. */
    int64_t kind = current.node || !succeeded(call) ? GW_CALL_OTHER : called->rule->kind;
    role what = called->rule->role;
    bool is_kernel = what == KERNEL || what == KERNEL_EX;
    int64_t path =
        gw_sampled_call_path(is_kernel ? (uintptr_t)call->symbolName : (uintptr_t)called);
    gw_cuda_call_row *row =
        gw_every_call_covers(call, kind) ? NULL : gw_record_begin(GW_CUDA_CALLS);
    if (!row)
        return;
    row->start = current.start;
    row->end = end;
    row->name = called->name;
    row->kind = kind;
    row->thread = gw_record_thread();
    row->correlation = call->correlationId;
    row->device = gw_device_of(call->context);
    row->path = path;
    gw_record_commit();
}

/* The graphs count collectives, and the calls that wait explain a hang. */
static bool is_always_heard(const rule *found)
{
    return found->kind != GW_CALL_LAUNCH || found->role == GRAPH_LAUNCH;
}

static void leave(const function *called, const CUpti_CallbackData *call)
{
    if (current.function != called)
        return;
    current.function = NULL;
    count_as_pausing(false);
    if (called->rule->kind != NO_ROW) {
        gw_count_progress(is_always_heard(called->rule), 0);
        if (current.on && gw_recorder_traces(GW_TRACE_API) &&
            gw_device_context_is_traced(call->context))
            write_row(called, call);
        if (current.is_open_call)
            gw_call_leave();
    }
    role what = called->rule->role;
    const gw_launch_observer *nccl = observer;
    follow_graph(what, call);
    if (what == GRAPH_LAUNCH)
        gw_activity_expect_graph();
    if ((what == KERNEL || what == KERNEL_EX) && succeeded(call))
        kernel_launched(what, call);
    else if (nccl)
        tell_of_exit(nccl, what, call);
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        gw_device_add(resource->context);
        return;
    }
    const CUpti_GraphData *graph = resource->resourceDescriptor;
    const gw_launch_observer *nccl = observer;
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) {
        current.node = graph->node;
        current.graph = graph->graph;
    }
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
        gw_graph_edges_node_cloned(graph->node, graph->originalNode);
        if (nccl)
            nccl->node_cloned(graph->node, graph->graph, graph->originalNode);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING) {
        gw_graph_edges_node_gone(graph->node);
        if (nccl)
            nccl->node_gone(graph->node);
    }
}

void gw_calls_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const void *data)
{
    (void)unused;
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        on_resource(id, data);
    } else if (id < GW_CUPTI_MOST_IDS && !gw_cuda_is_detaching(data)) {
        const CUpti_CallbackData *call = data;
        const function *called =
            domain == CUPTI_CB_DOMAIN_DRIVER_API ? &driver_functions[id] : &runtime_functions[id];
        if (called->rule)
            (call->callbackSite == CUPTI_API_ENTER ? enter : leave)(called, call);
        if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
            gw_dependencies_see(id, call);
        gw_every_call_see(domain, id, call);
    }
    errno = saved_errno;
}

static const rule *rule_for(const char *name)
{
    for (const rule *each = rules; each < rules + GW_COUNT_OF(rules); each++)
        if (fnmatch(each->pattern, name, FNM_EXTMATCH) == 0)
            return each;
    return NULL;
}

static bool windows_silence_calls(void)
{
    return gw_settings_have_rare_windows(gw_recorder_settings()) &&
           !gw_recorder_settings()->every_call;
}

static bool wants(void *functions, CUpti_CallbackId id, const char *name)
{
    const rule *found = rule_for(name);
    if (!found ||
        (found->role == PLAIN && (found->kind == NO_ROW || !gw_recorder_traces(GW_TRACE_API))))
        return false;
    ((function *)functions)[id] =
        (function){.rule = found,
                   .name = found->kind == NO_ROW ? GW_NULL : gw_record_text(name),
                   .may_pause = windows_silence_calls() && !is_always_heard(found)};
    return true;
}

void gw_calls_start(CUpti_SubscriberHandle subscriber)
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING};
    own_subscriber = subscriber;
    for (size_t i = 0; i < GW_COUNT_OF(resources); i++)
        gw_cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);
    gw_cupti_enable_functions(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, wants, driver_functions);
    gw_cupti_enable_functions(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, wants, runtime_functions);
    gw_dependencies_start(subscriber);
    gw_every_call_start(subscriber);
}

void gw_calls_follow_window(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool paused;
    pthread_mutex_lock(&lock);
    bool pause = !gw_recorder_is_on() && (paused || pausing_calls == 0) &&
                 !gw_recorder_settings()->metrics; /* which must know of all communication */
    for (CUpti_CallbackId id = 1; (pause || paused) && id < GW_CUPTI_MOST_IDS; id++) {
        function *each = &driver_functions[id];
        if (each->is_paused == (pause && pauses(each)))
            continue;
        each->is_paused = !each->is_paused;
        gw_cupti.EnableCallback(!each->is_paused, own_subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    if (pause != paused && windows_silence_calls())
        gw_dependencies_pause(pause);
    paused = pause;
    pthread_mutex_unlock(&lock);
}

void gw_calls_keep_nccl_launches(void)
{
    nccl_needs_launches = true;
    if (gw_cuda_is_attached())
        gw_calls_follow_window();
}
