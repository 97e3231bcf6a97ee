#include "wrapper/cuda/dependencies.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/cuda/graph_edges.h"
#include "wrapper/cuda/polling.h"
#include "wrapper/cuda/streams.h"

/* What had been issued on a stream by a time. An event stands for one. */
typedef struct {
    gw_cuda_stream stream;
    int64_t time;
} point;

typedef struct function function;

/* A call that has returned. */
typedef struct {
    const function *function;
    const CUpti_CallbackData *data;
    int64_t start;
} returned_call;

typedef enum {
    ALWAYS,
    FREQUENT, /* it goes unheard between windows */
    QUERY,    /* that too, and it fails while the work is unfinished */
} manner;

typedef struct {
    const char *pattern;
    void (*on_success)(const returned_call *call); /* under the lock */
    manner manner;
} rule;

struct function {
    const rule *rule;
    int64_t name;
    bool per_thread; /* its null stream is the calling thread's own */
    bool is_second_version;
};

static function functions[GW_CUPTI_MOST_IDS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_map events;

#define PARAMETER(name, field) (GW_ARGUMENTS(name, call->data)->field)

static gw_cuda_stream *stream_of(const returned_call *call, CUstream handle)
{
    return gw_stream_find(!handle && call->function->per_thread ? CU_STREAM_PER_THREAD : handle,
                          call->data);
}

static const point *point_of(CUevent event)
{
    return gw_map_get_pointer(&events, (uintptr_t)event);
}

static void write_row(const returned_call *call, gw_dependency_kind kind,
                      const gw_cuda_stream *waiting, const point *awaited)
{
    int64_t device = waiting ? waiting->device : awaited->stream.device;
    gw_dependency_row *row = gw_recorder_is_on() && gw_device_is_traced((uint32_t)device)
                                 ? gw_record_begin(GW_DEPENDENCIES)
                                 : NULL;
    if (!row)
        return;
    row->time = call->start;
    row->kind = kind;
    row->correlation = gw_cupti_correlation(call->data->correlationId);
    if (waiting) {
        row->device = waiting->device;
        row->stream = waiting->number;
    }
    if (awaited) {
        row->on_device = awaited->stream.device;
        row->on_stream = awaited->stream.number;
        row->issued_by = awaited->time;
    }
    gw_record_commit();
}

static void forget(CUevent event)
{
    free(gw_map_get_pointer(&events, (uintptr_t)event));
    gw_map_remove(&events, (uintptr_t)event);
}

static void event_recorded(const returned_call *call)
{
    CUevent event = PARAMETER(cuEventRecord, hEvent);
    const gw_cuda_stream *stream = stream_of(call, PARAMETER(cuEventRecord, hStream));
    point *place = gw_map_get_pointer(&events, (uintptr_t)event);
    if (!place && (place = malloc(sizeof *place)) &&
        !gw_map_put_pointer(&events, (uintptr_t)event, place)) {
        free(place);
        return;
    }
    if (!place || !stream) {
        forget(event);
        return;
    }
    *place = (point){*stream, call->start};
    place->stream.capture = gw_capture_is_open(stream->capture) ? stream->capture : 0;
}

static void event_destroyed(const returned_call *call)
{
    forget(PARAMETER(cuEventDestroy_v2, hEvent));
}

/* Within a capture a wait becomes an edge of the graph, and draws its stream into the capture. */
static void stream_waited(const returned_call *call)
{
    gw_cuda_stream *stream = stream_of(call, PARAMETER(cuStreamWaitEvent, hStream));
    const point *awaited = point_of(PARAMETER(cuStreamWaitEvent, hEvent));
    if (!stream || !awaited || gw_capture_is_open(stream->capture))
        return;
    if (awaited->stream.capture)
        stream->capture = awaited->stream.capture;
    else if (awaited->stream.number != stream->number || awaited->stream.device != stream->device)
        write_row(call, GW_DEPENDENCY_STREAM, stream, awaited);
}

static void event_awaited(const returned_call *call)
{
    const point *awaited = point_of(PARAMETER(cuEventSynchronize, hEvent));
    /* Another thread may have recorded it anew meanwhile. */
    if (awaited && !awaited->stream.capture && awaited->time <= call->start)
        write_row(call, GW_DEPENDENCY_HOST, NULL, awaited);
}

static void stream_awaited(const returned_call *call)
{
    const gw_cuda_stream *stream = stream_of(call, PARAMETER(cuStreamSynchronize, hStream));
    if (stream)
        write_row(call, GW_DEPENDENCY_HOST, NULL, &(point){*stream, call->start});
}

static void context_awaited(const returned_call *call)
{
    /* CUDA 13's second version names the context. */
    CUcontext named =
        call->function->is_second_version ? *(const CUcontext *)call->data->functionParams : NULL;
    int64_t device = gw_device_of(named ? named : call->data->context);
    write_row(call, GW_DEPENDENCY_HOST, NULL, &(point){{device, GW_NULL, 0}, call->start});
}

static void stream_created(const returned_call *call)
{
    gw_stream_add(*PARAMETER(cuStreamCreate, phStream),
                  !(PARAMETER(cuStreamCreate, Flags) & CU_STREAM_NON_BLOCKING), call->data);
}

static void green_stream_created(const returned_call *call)
{
    gw_stream_add(*PARAMETER(cuStreamCreate, phStream), false, call->data);
}

static void capture_begun(const returned_call *call)
{
    gw_cuda_stream *stream = stream_of(call, PARAMETER(cuStreamEndCapture, hStream));
    if (stream)
        gw_capture_begin(stream);
}

static void capture_ended(const returned_call *call)
{
    const gw_cuda_stream *stream = stream_of(call, PARAMETER(cuStreamEndCapture, hStream));
    if (stream)
        gw_capture_end(stream);
}

static void graph_launched(const returned_call *call)
{
    const gw_cuda_stream *stream = stream_of(call, PARAMETER(cuGraphLaunch, hStream));
    if (stream && !gw_capture_is_open(stream->capture))
        write_row(call, GW_DEPENDENCY_GRAPH, stream, NULL);
}

static const rule rules[] = {
    {"cuEventRecord?(WithFlags)", event_recorded, FREQUENT},
    {"cuEventDestroy", event_destroyed, FREQUENT},
    {"cuStreamWaitEvent", stream_waited, FREQUENT},
    {"cuEventQuery", event_awaited, QUERY},
    {"cuStreamQuery", stream_awaited, QUERY},
    {"cuEventSynchronize", event_awaited, ALWAYS},
    {"cuStreamSynchronize", stream_awaited, ALWAYS},
    {"cuCtxSynchronize", context_awaited, ALWAYS},
    {"cuStreamCreate?(WithPriority)", stream_created, ALWAYS},
    {"cuGreenCtxStreamCreate", green_stream_created, ALWAYS},
    {"cuStreamBeginCapture?(ToGraph)", capture_begun, ALWAYS},
    {"cuStreamEndCapture", capture_ended, ALWAYS},
    {"cuGraphLaunch", graph_launched, ALWAYS},
};

/* A capture that was spoilt ends with an error. */
static bool took_effect(const function *called, const CUpti_CallbackData *data)
{
    CUresult result = gw_cupti_driver_result(data);
    return result == CUDA_SUCCESS || (called->rule->on_success == capture_ended &&
                                      result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

void gw_dependencies_see(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    static _Thread_local int64_t entered;
    const function *called = &functions[id];
    if (!called->rule)
        return;
    if (call->callbackSite == CUPTI_API_ENTER) {
        entered = gw_now();
        return;
    }
    returned_call returned = {called, call, entered};
    if (called->rule->manner == QUERY)
        returned.start = gw_polling_see(called->name, entered, call);
    if (returned.start == GW_NULL || !took_effect(called, call))
        return;
    pthread_mutex_lock(&lock);
    called->rule->on_success(&returned);
    pthread_mutex_unlock(&lock);
}

static bool wants(void *unused, CUpti_CallbackId id, const char *name)
{
    (void)unused;
    const rule *found = rules;
    while (found < rules + GW_COUNT_OF(rules) && fnmatch(found->pattern, name, FNM_EXTMATCH) != 0)
        found++;
    const char *whole_name = NULL;
    if (found == rules + GW_COUNT_OF(rules) ||
        gw_cupti.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &whole_name) != CUPTI_SUCCESS)
        return false;
    functions[id] = (function){.rule = found,
                               .name = found->manner == QUERY ? gw_record_text(name) : GW_NULL,
                               .per_thread = strstr(whole_name, "_ptsz") != NULL,
                               .is_second_version = strstr(whole_name, "_v2") != NULL};
    return true;
}

void gw_dependencies_start(void)
{
    if (!gw_recorder_traces(GW_TRACE_API) || !gw_recorder_traces(GW_TRACE_CUDA))
        return;
    gw_cupti_enable_functions(CUPTI_CB_DOMAIN_DRIVER_API, wants, NULL);
    gw_graph_edges_start();
}

void gw_dependencies_pause(bool paused)
{
    for (CUpti_CallbackId id = 1; id < GW_CUPTI_MOST_IDS; id++)
        if (functions[id].rule && functions[id].rule->manner != ALWAYS)
            gw_cupti_enable(!paused, CUPTI_CB_DOMAIN_DRIVER_API, id);
}

void gw_dependencies_forget(void)
{
    pthread_mutex_lock(&lock);
    gw_map_free_pointers(&events);
    gw_streams_forget();
    pthread_mutex_unlock(&lock);
}
