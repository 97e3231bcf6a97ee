#include "wrapper/cuda/gpu_rows.h"

#include <stdio.h>
#include <string.h>

#include "format/operation.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/copy_runs.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/cuda/gpu_clock.h"
#include "wrapper/cuda/text_cache.h"
#include "wrapper/metrics/migrations.h"

/* The layouts of CUDA 12.0. Later ones only add fields at the end. */
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivityMemcpyPtoP4 peer_copy_record;
typedef CUpti_ActivityMemset4 memset_record;
typedef CUpti_ActivityGraphTrace graph_record;

#define AS(type) ((const type *)record)
#define EVENT_OF(type, node)                                                                      \
    ((gw_gpu_event){AS(type)->start, AS(type)->end, node, AS(type)->deviceId, AS(type)->streamId, \
                    AS(type)->correlationId, AS(type)->graphId})
#define NODE_EVENT_OF(type) EVENT_OF(type, AS(type)->graphNodeId)

bool gw_gpu_record_event(const CUpti_Activity *record, gw_gpu_event *event)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        *event = NODE_EVENT_OF(kernel_record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        *event = NODE_EVENT_OF(copy_record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        *event = NODE_EVENT_OF(peer_copy_record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        *event = NODE_EVENT_OF(memset_record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_GRAPH_TRACE)
        *event = EVENT_OF(graph_record, 0);
    else
        return false;
    return true;
}

gw_stamps gw_gpu_record_stamps(const CUpti_Activity *record, int64_t now)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER)
        return gw_migration_is_filled_in(record) ? GW_STAMPS_SOUND : GW_STAMPS_ZERO;
    gw_gpu_event event;
    if (!gw_gpu_record_event(record, &event) || !gw_device_is_traced(event.device))
        return GW_STAMPS_SOUND;
    if (event.start == 0 || event.end == 0)
        return GW_STAMPS_ZERO;
    return gw_gpu_clock_could_give(event.start, event.end, now) ? GW_STAMPS_SOUND : GW_STAMPS_WRONG;
}

bool gw_gpu_record_is_launched_kernel(const CUpti_Activity *record)
{
    return record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
           ((const kernel_record *)record)->graphNodeId == 0;
}

static void describe_kernel(const kernel_record *kernel, gw_kernel_row *row)
{
    row->name = gw_cached_text(kernel->name);
    row->grid_x = kernel->gridX;
    row->grid_y = kernel->gridY;
    row->grid_z = kernel->gridZ;
    row->block_x = kernel->blockX;
    row->block_y = kernel->blockY;
    row->block_z = kernel->blockZ;
    row->registers = kernel->registersPerThread;
    row->static_shared = kernel->staticSharedMemory;
    row->dynamic_shared = kernel->dynamicSharedMemory;
}

static const char *memory_name(unsigned kind)
{
    static const char *const names[] = {"Unknown", "Pageable", "Pinned",        "Device",
                                        "Array",   "Managed",  "Device Static", "Managed Static"};
    return names[kind < GW_COUNT_OF(names) ? kind : 0];
}

static const char *direction_name(unsigned kind)
{
    static const char *const names[] = {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                                        "AtoD",    "DtoA", "DtoD", "HtoH", "PtoP"};
    return names[kind < GW_COUNT_OF(names) ? kind : 0];
}

/* Copies of both kinds and memsets keep their size, and copies their direction, in one place. */
_Static_assert(offsetof(copy_record, bytes) == offsetof(peer_copy_record, bytes) &&
                   offsetof(copy_record, bytes) == offsetof(memset_record, bytes) &&
                   offsetof(copy_record, dstKind) == offsetof(peer_copy_record, dstKind),
               "the records of copies begin alike");

static void describe_copy(const CUpti_Activity *record, gw_copy_row *row)
{
    const copy_record *copy = (const copy_record *)record;
    bool is_memset = record->kind == CUPTI_ACTIVITY_KIND_MEMSET;
    char text[64];
    if (is_memset)
        snprintf(text, sizeof text, "Memset (%s)",
                 memory_name(((const memset_record *)record)->memoryKind));
    else
        snprintf(text, sizeof text, "Memcpy %s (%s -> %s)", direction_name(copy->copyKind),
                 memory_name(copy->srcKind), memory_name(copy->dstKind));
    row->name = gw_cached_text(text);
    row->kind = is_memset ? GW_COPY_MEMSET : GW_COPY_MEMCPY;
    row->bytes = (int64_t)copy->bytes;
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        row->from_device = ((const peer_copy_record *)record)->srcDeviceId;
        row->to_device = ((const peer_copy_record *)record)->dstDeviceId;
    }
}

_Static_assert(GW_COLUMN(gw_kernel_row, range) == GW_COLUMN(gw_copy_row, range),
               "they begin alike");

bool gw_gpu_row_describe(const CUpti_Activity *record, const gw_gpu_event *event, gw_gpu_row *row)
{
    bool is_kernel = record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    const char *name = is_kernel ? AS(kernel_record)->name : NULL;
    row->kind = is_kernel ? GW_KERNELS : GW_COPIES;
    row->is_nccl = name && gw_kernel_is_nccl(name);
    if (!gw_device_is_traced(event->device) ||
        (!gw_recorder_traces(GW_TRACE_CUDA) && !row->is_nccl))
        return false;
    gw_row_clear(row->kind, &row->kernel);
    row->kernel.start = gw_gpu_clock_to_own(event->start);
    row->kernel.end = gw_gpu_clock_to_own(event->end);
    row->kernel.device = event->device;
    row->kernel.stream = event->stream;
    row->kernel.correlation = gw_cupti_correlation(event->correlation);
    row->kernel.graph_node = event->graph_node ? (int64_t)event->graph_node : GW_NULL;
    if (is_kernel)
        describe_kernel(AS(kernel_record), &row->kernel);
    else
        describe_copy(record, &row->copy);
    return true;
}

void gw_gpu_row_write(const gw_gpu_row *row)
{
    if (row->kind == GW_COPIES && gw_copy_runs_take(&row->copy))
        return;
    void *place =
        row->kind == GW_KERNELS ? gw_record_begin(GW_KERNELS) : gw_record_begin(GW_COPIES);
    if (!place)
        return;
    memcpy(place, &row->kernel, row->kind == GW_KERNELS ? sizeof row->kernel : sizeof row->copy);
    gw_record_commit();
}
