#include "wrapper/cuda/calls.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "format/operation.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/activity.h"
#include "wrapper/cuda/dependencies.h"
#include "wrapper/cuda/detaching.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/cuda/every_call.h"
#include "wrapper/cuda/graph_calls.h"
#include "wrapper/cuda/graph_edges.h"
#include "wrapper/cuda/polling.h"
#include "wrapper/cuda/session.h"
#include "wrapper/mpi/nesting.h"
#include "wrapper/stacks/sites.h"

typedef struct {
    const gw_call_rule *rule;
    int64_t name;
    bool may_pause; /* it is a launch, under --sample or --watch */
    bool is_paused; /* under the lock of gw_calls_follow_window() */
} function;

static function driver_functions[GW_CUPTI_MOST_IDS], runtime_functions[GW_CUPTI_MOST_IDS];
static const gw_launch_observer *_Atomic observer;
static atomic_bool nccl_needs_launches;

/* Calls in progress whose callback must stay until they return, or they would look stuck. */
static atomic_int pausing_calls;

/* The outermost call in progress on this thread. */
static _Thread_local struct {
    const function *function;
    uint32_t correlation;
    int64_t start;
    uint64_t period;
    bool on, keep_open_call, is_open_call, is_pausing_call, is_whole;
    CUgraphNode node;
    CUgraph graph;
    bool reports_copies;
    CUstream copy_stream;
} current;

/* A call that was caught on its way into CUDA, whether or not CUPTI hears of it too. */
static _Thread_local struct {
    bool is_open, is_open_call, launches;
    CUgraphExec unheard; /* the graph that it launches, until CUPTI tells of that */
} direct;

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
                       .correlation = gw_cupti_correlation(call->correlationId),
                       .stream_handle = stream,
                       .stream = number,
                       .node = current.node,
                       .graph = current.graph,
                       .recorded = current.on && gw_device_context_is_traced(call->context),
                       .is_whole = current.is_whole};
}

static void note_nccl_without_plugin(void)
{
    gw_detaching_stay("NCCL's operations are not recorded");
    if (gw_recorder_traces(GW_TRACE_NCCL))
        GW_RECORD_NOTE_ONCE(
            GW_NOTE_LOSS,
            "NCCL did not load gpuwrap's profiler plugin, so its kernels count as "
            "communication but have no sizes, peers or waits; that needs NCCL 2.24 or "
            "later, and NCCL_PROFILER_PLUGIN left as gpuwrap set it");
}

static void kernel_launched(gw_call_role what, const CUpti_CallbackData *call)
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
    gw_launch launch = launch_on(what == GW_ROLE_KERNEL_EX
                                     ? GW_ARGUMENTS(cuLaunchKernelEx, call)->config->hStream
                                     : GW_ARGUMENTS(cuLaunchCooperativeKernel, call)->hStream,
                                 call);
    nccl->nccl_kernel_launched(&launch);
}

static void tell_of_entry(const gw_launch_observer *nccl, gw_call_role what,
                          const CUpti_CallbackData *call)
{
    if (what == GW_ROLE_GRAPH_LAUNCH && !direct.is_open)
        nccl->graph_coming(GW_ARGUMENTS(cuGraphLaunch, call)->hGraph);
    else if (what == GW_ROLE_HOST_FUNCTION)
        nccl->host_function_coming(GW_ARGUMENTS(cuLaunchHostFunc, call)->fn,
                                   GW_ARGUMENTS(cuLaunchHostFunc, call)->userData);
    else if (what == GW_ROLE_HOST_NODE && GW_ARGUMENTS(cuGraphAddHostNode, call)->nodeParams)
        nccl->host_function_coming(GW_ARGUMENTS(cuGraphAddHostNode, call)->nodeParams->fn,
                                   GW_ARGUMENTS(cuGraphAddHostNode, call)->nodeParams->userData);
    else if (what == GW_ROLE_INSTANTIATE)
        nccl->instantiating();
    else if (what == GW_ROLE_DESTROY)
        nccl->executable_gone(GW_ARGUMENTS(cuGraphExecDestroy, call)->hGraphExec);
}

static void tell_of_exit(const gw_launch_observer *nccl, gw_call_role what,
                         const CUpti_CallbackData *call)
{
    if (what == GW_ROLE_INSTANTIATE) {
        nccl->instantiated(
            succeeded(call) ? *GW_ARGUMENTS(cuGraphInstantiateWithFlags, call)->phGraphExec : NULL);
    } else if (what == GW_ROLE_GRAPH_LAUNCH && succeeded(call)) {
        gw_launch launch = launch_on(GW_ARGUMENTS(cuGraphLaunch, call)->hStream, call);
        direct.unheard = NULL;
        nccl->graph_launched(GW_ARGUMENTS(cuGraphLaunch, call)->hGraph, &launch);
    } else if (what == GW_ROLE_COPY && current.reports_copies && succeeded(call)) {
        gw_launch launch = launch_on(current.copy_stream, call);
        nccl->copy_launched(&launch);
    } else if (what == GW_ROLE_UPDATE && succeeded(call)) {
        nccl->executable_updated(GW_ARGUMENTS(cuGraphExecUpdate_v2, call)->hGraphExec,
                                 GW_ARGUMENTS(cuGraphExecUpdate_v2, call)->hGraph);
    }
}

/* Whether it goes unheard between windows. NCCL launches with cuLaunchKernelEx(). */
static bool pauses(const function *called)
{
    return called->may_pause && !(called->rule->role == GW_ROLE_KERNEL_EX && nccl_needs_launches);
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
    gw_call_role what = called->rule->role;
    if ((what == GW_ROLE_GRAPH_LAUNCH || what == GW_ROLE_BEGIN_CAPTURE ||
         what == GW_ROLE_INSTANTIATE) &&
        !direct.is_open)
        gw_detaching_stay(GW_STAYS_FOR_UNSEEN_GRAPHS);
    count_as_pausing(pauses(called));
    if ((current.is_pausing_call && !gw_recorder_is_on()) ||
        (!current.function && !gw_detaching_enter_call(call->context))) {
        count_as_pausing(false);
        return;
    }
    const gw_launch_observer *nccl = observer;
    if (what == GW_ROLE_PROFILER_START || what == GW_ROLE_PROFILER_STOP)
        gw_window_on_profiler_call(what == GW_ROLE_PROFILER_START);
    else if (nccl)
        tell_of_entry(nccl, what, call);
    if (called->rule->kind != GW_NO_ROW)
        gw_polling_interrupt((gw_call_kind)called->rule->kind);

    current.function = called;
    current.correlation = call->correlationId;
    current.node = NULL;
    current.on = gw_recorder_is_on();
    current.period = gw_activity_period();
    current.start = gw_now();
    if (current.on)
        gw_activity_want(call->correlationId);
    current.is_whole = gw_graph_calls_enter(what, call, current.period % 2);
    /* A call from within MPI or NCCL, such as a staging copy, is not what the thread waits for. */
    current.is_open_call =
        called->rule->kind != GW_NO_ROW && !current.keep_open_call && !gw_mpi_is_in_call();
    if (current.is_open_call)
        gw_call_enter(called->name, current.start, NULL, 0);
}

static void write_row(const function *called, const CUpti_CallbackData *call)
{
    int64_t end = gw_now();
    /* A launch that was captured, or failed, has nothing on the GPU to go with it. */
    int64_t kind = current.node || !succeeded(call) ? GW_CALL_OTHER : called->rule->kind;
    gw_call_role what = called->rule->role;
    bool is_kernel = what == GW_ROLE_KERNEL || what == GW_ROLE_KERNEL_EX;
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
    row->correlation = gw_cupti_correlation(call->correlationId);
    row->device = gw_device_of(call->context);
    row->path = path;
    gw_record_commit();
}

/* The graphs count collectives, and the calls that wait explain a hang. */
static bool is_always_heard(const gw_call_rule *found)
{
    return found->kind != GW_CALL_LAUNCH || found->role == GW_ROLE_GRAPH_LAUNCH;
}

static void leave(const function *called, const CUpti_CallbackData *call)
{
    if (current.function != called)
        return;
    current.function = NULL;
    count_as_pausing(false);
    if (called->rule->kind != GW_NO_ROW) {
        gw_count_progress(!direct.is_open && is_always_heard(called->rule) &&
                              gw_detaching_counts_indirect_call(),
                          0);
        if (current.on && gw_recorder_traces(GW_TRACE_API) &&
            gw_device_context_is_traced(call->context))
            write_row(called, call);
        if (current.is_open_call)
            gw_call_leave();
    }
    gw_call_role what = called->rule->role;
    const gw_launch_observer *nccl = observer;
    gw_graph_calls_leave(what, call, current.on ? current.start : GW_NULL);
    if ((what == GW_ROLE_KERNEL || what == GW_ROLE_KERNEL_EX) && succeeded(call))
        kernel_launched(what, call);
    else if (nccl)
        tell_of_exit(nccl, what, call);
    gw_detaching_leave_call();
}

bool gw_calls_is_in_direct_call(void)
{
    return direct.is_open;
}

void gw_calls_enter_directly(int64_t name, CUgraphExec launched)
{
    const gw_launch_observer *nccl = observer;
    gw_count_progress(name != GW_NULL, 0);
    if (launched && nccl)
        nccl->graph_coming(launched);
    if (launched)
        gw_detaching_enter_graph();
    direct.launches = launched != NULL;
    direct.is_open = true;
    direct.unheard = nccl ? launched : NULL;
    direct.is_open_call = name != GW_NULL && !current.keep_open_call && !gw_mpi_is_in_call();
    if (direct.is_open_call)
        gw_call_enter(name, gw_now(), NULL, 0);
}

void gw_calls_leave_directly(bool has_succeeded)
{
    const gw_launch_observer *nccl = observer;
    direct.is_open = false;
    if (direct.launches)
        gw_detaching_leave_graph();
    if (direct.is_open_call)
        gw_call_leave();
    if (direct.unheard && has_succeeded)
        nccl->graph_launched(direct.unheard,
                             &(gw_launch){.time = gw_now(), .correlation = GW_NULL});
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        gw_device_add(resource->context);
        return;
    }
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        gw_detaching_lose_context();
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
    } else if (id < GW_CUPTI_MOST_IDS && !gw_cuda_is_detaching(data, id)) {
        const CUpti_CallbackData *call = data;
        const function *called =
            domain == CUPTI_CB_DOMAIN_DRIVER_API ? &driver_functions[id] : &runtime_functions[id];
        if (called->rule)
            (call->callbackSite == CUPTI_API_ENTER ? enter : leave)(called, call);
        if (domain == CUPTI_CB_DOMAIN_DRIVER_API && !gw_detaching_is_near())
            gw_dependencies_see(id, call);
        gw_every_call_see(domain, id, call);
    }
    errno = saved_errno;
}

static bool windows_silence_calls(void)
{
    return gw_settings_have_rare_windows(gw_recorder_settings()) &&
           !gw_recorder_settings()->every_call;
}

static bool wants(void *functions, CUpti_CallbackId id, const char *name)
{
    const gw_call_rule *found = gw_call_rule_for(name);
    if (!found || (found->role == GW_ROLE_PLAIN &&
                   (found->kind == GW_NO_ROW || !gw_recorder_traces(GW_TRACE_API))))
        return false;
    ((function *)functions)[id] =
        (function){.rule = found,
                   .name = found->kind == GW_NO_ROW ? GW_NULL : gw_record_text(name),
                   .may_pause = windows_silence_calls() && !is_always_heard(found)};
    return true;
}

void gw_calls_start(void)
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING};
    for (size_t i = 0; i < GW_COUNT_OF(resources); i++)
        gw_cupti_enable(true, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);
    gw_cupti_enable_functions(CUPTI_CB_DOMAIN_DRIVER_API, wants, driver_functions);
    gw_cupti_enable_functions(CUPTI_CB_DOMAIN_RUNTIME_API, wants, runtime_functions);
    gw_dependencies_start();
    gw_every_call_start();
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
        gw_cupti_enable(!each->is_paused, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    if (pause != paused && windows_silence_calls())
        gw_dependencies_pause(pause);
    paused = pause;
    pthread_mutex_unlock(&lock);
}

void gw_calls_keep_nccl_launches(void)
{
    nccl_needs_launches = true;
    gw_cuda_hold();
    if (gw_cuda_is_attached())
        gw_calls_follow_window();
    gw_cuda_release();
}
