#include "wrapper/metrics/measuring.h"

#include <errno.h>
#include <fnmatch.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/calls.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/metrics/choice.h"
#include "wrapper/metrics/migrations.h"
#include "wrapper/metrics/quiescence.h"
#include "wrapper/metrics/replay.h"
#include "wrapper/metrics/sensors.h"

/* What a function of the driver has to do with replays. */
typedef enum {
    NOTHING,
    KERNEL,
    KERNEL_EX,
    GRAPH, /* may hold communication */
    OTHER_WORK,
    BEGIN_CAPTURE,
    END_CAPTURE,
} role;

static const struct {
    const char *pattern;
    role role;
} rules[] = {
    {"cuLaunchKernelEx", KERNEL_EX},
    {"cuLaunch?(Cooperative)Kernel", KERNEL},
    {"cuGraphLaunch", GRAPH},
    {"cu@(Launch|Memcpy|Memset|StreamWaitValue|StreamBatchMemOp)*", OTHER_WORK},
    {"cuStreamBeginCapture*", BEGIN_CAPTURE},
    {"cuStreamEndCapture", END_CAPTURE},
};

static role roles[GW_CUPTI_MOST_IDS];

static _Thread_local struct {
    bool is_ours;   /* CUDA is being called from here, which is no part of the trace */
    int depth;      /* of the program's calls that have a role */
    bool replaying; /* the outermost of those is being measured */
} thread;

/* cuLaunchKernel's parameters begin as the cooperative one's do. */
static CUlaunchConfig shape_of(role what, const void *parameters, CUfunction *function)
{
    const cuLaunchKernelEx_params *extended = parameters;
    const cuLaunchCooperativeKernel_params *plain = parameters;
    *function = what == KERNEL_EX ? extended->f : plain->f;
    if (what == KERNEL_EX)
        return extended->config ? *extended->config : (CUlaunchConfig){0};
    return (CUlaunchConfig){plain->gridDimX,       plain->gridDimY,          plain->gridDimZ,
                            plain->blockDimX,      plain->blockDimY,         plain->blockDimZ,
                            plain->sharedMemBytes, .hStream = plain->hStream};
}

static void enter(role what, const CUpti_CallbackData *call)
{
    bool communicates = what == GRAPH;
    gw_quiescence_add_context(call->context);
    if ((what == KERNEL || what == KERNEL_EX) && call->symbolName) {
        bool counts = !gw_quiescence_is_capturing() && gw_recorder_is_on() &&
                      gw_device_context_is_traced(call->context);
        gw_choice choice = gw_choose(call->symbolName, counts);
        communicates = choice.communicates;
        if (choice.measure) {
            CUfunction function;
            CUlaunchConfig shape = shape_of(what, call->functionParams, &function);
            thread.replaying = gw_replay_begin(&choice, call, function, &shape);
        }
    }
    if (what == GRAPH)
        gw_choice_pass_graph();
    if (!thread.replaying)
        gw_quiescence_enter_work(communicates);
}

static void leave(role what, const CUpti_CallbackData *call)
{
    CUresult result = call->functionReturnValue ? *(CUresult *)call->functionReturnValue : 0;
    if (what == BEGIN_CAPTURE && result == CUDA_SUCCESS)
        gw_quiescence_count_capture(1);
    if (what == END_CAPTURE &&
        (result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
         result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED))
        gw_quiescence_count_capture(-1);
    if (thread.replaying)
        gw_replay_end(result == CUDA_SUCCESS);
    else
        gw_quiescence_leave_work();
    thread.replaying = false;
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    const gw_settings *settings = gw_recorder_settings();
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        gw_quiescence_remove_context(resource->context);
    if (id != CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        return;
    if (settings->system_profiling && gw_device_context_is_traced(resource->context))
        gw_sensors_add(resource->context);
    if (settings->unified_memory_profiling)
        gw_migrations_start();
}

/* The recorder sees a call only after this part has let it in, and before it is let out. */
void gw_measuring_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                           const void *data)
{
    if (thread.is_ours)
        return;
    int saved_errno = errno;
    const CUpti_CallbackData *call = data;
    role what =
        domain == CUPTI_CB_DOMAIN_DRIVER_API && id < GW_CUPTI_MOST_IDS ? roles[id] : NOTHING;
    thread.is_ours = true;
    if (what != NOTHING && call->callbackSite == CUPTI_API_ENTER && thread.depth++ == 0)
        enter(what, call);
    gw_calls_callback(unused, domain, id, data);
    if (what != NOTHING && call->callbackSite == CUPTI_API_EXIT && thread.depth > 0 &&
        --thread.depth == 0)
        leave(what, call);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    thread.is_ours = false;
    errno = saved_errno;
}

static bool wants(void *unused, CUpti_CallbackId id, const char *name)
{
    (void)unused;
    for (size_t i = 0; i < GW_COUNT_OF(rules); i++) {
        if (fnmatch(rules[i].pattern, name, FNM_EXTMATCH) == 0) {
            roles[id] = rules[i].role;
            break;
        }
    }
    return roles[id] != NOTHING;
}

static void watch_launches(void)
{
    gw_cupti_enable(true, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    gw_cupti_enable_functions(CUPTI_CB_DOMAIN_DRIVER_API, wants, NULL);
}

static void flush(bool last)
{
    thread.is_ours = true;
    if (gw_recorder_settings()->metrics && last)
        gw_choice_finish();
    else if (gw_recorder_settings()->metrics)
        gw_quiescence_serve_others();
    if (gw_recorder_is_on())
        gw_sensors_sample();
    thread.is_ours = false;
}

void gw_measuring_start(void)
{
    static const gw_recorder_part part = {flush, gw_migrations_switch, NULL};
    if (gw_recorder_settings()->metrics) {
        if (gw_choice_start() == GW_OK && gw_quiescence_start() == GW_OK)
            watch_launches();
        else
            gw_choice_give_up();
    }
    gw_recorder_add_part(&part);
}
