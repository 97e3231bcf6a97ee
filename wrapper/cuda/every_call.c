#include "wrapper/cuda/every_call.h"

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/cuda/libcupti.h"

enum {
    MOST_NESTED = 8
};

typedef struct {
    bool is_wanted;
    int64_t name;
} function;

typedef struct {
    const function *function;
    uint32_t correlation;
    int64_t start, kind;
} open_call;

static function driver_functions[GW_CUPTI_MOST_IDS], runtime_functions[GW_CUPTI_MOST_IDS];
static bool is_started;

/* Calls with other correlations can lie within a call, as when the runtime sets itself up. */
static _Thread_local struct {
    open_call calls[MOST_NESTED];
    size_t count;
} nest;

static open_call *find_open(uint32_t correlation)
{
    for (size_t i = nest.count; i-- > 0;)
        if (nest.calls[i].correlation == correlation)
            return &nest.calls[i];
    return NULL;
}

bool gw_every_call_covers(const CUpti_CallbackData *call, int64_t kind)
{
    open_call *outer = is_started ? find_open(call->correlationId) : NULL;
    if (outer && outer->kind == GW_CALL_OTHER)
        outer->kind = kind;
    return outer != NULL;
}

static void write_row(const open_call *ended, CUcontext context)
{
    int64_t end = gw_now();
    gw_cuda_call_row *row = gw_record_begin(GW_CUDA_CALLS);
    if (!row)
        return;
    row->start = ended->start;
    row->end = end;
    row->name = ended->function->name;
    row->kind = ended->kind;
    row->thread = gw_record_thread();
    row->correlation = ended->correlation;
    row->device = gw_device_of(context);
    gw_record_commit();
}

void gw_every_call_see(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const CUpti_CallbackData *call)
{
    if (!is_started || id >= GW_CUPTI_MOST_IDS)
        return;
    const function *called =
        domain == CUPTI_CB_DOMAIN_DRIVER_API ? &driver_functions[id] : &runtime_functions[id];
    const open_call *outer = find_open(call->correlationId);
    if (call->callbackSite == CUPTI_API_ENTER) {
        if (called->is_wanted && !outer && nest.count < MOST_NESTED && gw_recorder_is_on())
            nest.calls[nest.count++] =
                (open_call){called, call->correlationId, gw_now(), GW_CALL_OTHER};
    } else if (outer && outer->function == called) {
        nest.count = (size_t)(outer - nest.calls);
        if (gw_device_context_is_traced(call->context))
            write_row(outer, call->context);
    }
}

static bool want(void *functions, CUpti_CallbackId id, const char *name)
{
    ((function *)functions)[id] = (function){true, gw_record_text(name)};
    return true;
}

void gw_every_call_start(void)
{
    unsigned apis = gw_recorder_traces(GW_TRACE_API) ? gw_recorder_settings()->every_call : 0;
    if (apis & GW_API_DRIVER)
        gw_cupti_enable_functions(CUPTI_CB_DOMAIN_DRIVER_API, want, driver_functions);
    if (apis & GW_API_RUNTIME)
        gw_cupti_enable_functions(CUPTI_CB_DOMAIN_RUNTIME_API, want, runtime_functions);
    is_started = apis != 0;
}
