#include "wrapper/cuda/gpu_rows.h"

#include <stdio.h>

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

/* What all four kinds of record have. */
typedef struct {
    uint64_t start, end, graph_node;
    uint32_t device, stream, correlation;
} gpu_event;

#define EVENT_OF(type, record)                                                              \
    ((gpu_event){((const type *)(record))->start, ((const type *)(record))->end,            \
                 ((const type *)(record))->graphNodeId, ((const type *)(record))->deviceId, \
                 ((const type *)(record))->streamId, ((const type *)(record))->correlationId})

static bool read_event(const CUpti_Activity *record, gpu_event *event)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        *event = EVENT_OF(kernel_record, record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        *event = EVENT_OF(copy_record, record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        *event = EVENT_OF(peer_copy_record, record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        *event = EVENT_OF(memset_record, record);
    else
        return false;
    return true;
}

gw_stamps gw_gpu_record_stamps(const CUpti_Activity *record, int64_t now)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER)
        return gw_migration_is_filled_in(record) ? GW_STAMPS_SOUND : GW_STAMPS_ZERO;
    gpu_event event;
    if (!read_event(record, &event) || !gw_device_is_traced(event.device))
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

#define SET_EVENT(row, event)                                                             \
    do {                                                                                  \
        (row)->start = gw_gpu_clock_to_own((event)->start);                               \
        (row)->end = gw_gpu_clock_to_own((event)->end);                                   \
        (row)->device = (event)->device;                                                  \
        (row)->stream = (event)->stream;                                                  \
        (row)->correlation = (event)->correlation;                                        \
        (row)->graph_node = (event)->graph_node ? (int64_t)(event)->graph_node : GW_NULL; \
    } while (0)

static void write_kernel(const gpu_event *event, const kernel_record *kernel)
{
    if (!gw_recorder_traces(GW_TRACE_CUDA) && !(kernel->name && gw_kernel_is_nccl(kernel->name)))
        return;
    int64_t name = gw_cached_text(kernel->name);
    gw_kernel_row *row = gw_record_begin(GW_KERNELS);
    if (!row)
        return;
    SET_EVENT(row, event);
    row->name = name;
    row->grid_x = kernel->gridX;
    row->grid_y = kernel->gridY;
    row->grid_z = kernel->gridZ;
    row->block_x = kernel->blockX;
    row->block_y = kernel->blockY;
    row->block_z = kernel->blockZ;
    row->registers = kernel->registersPerThread;
    row->static_shared = kernel->staticSharedMemory;
    row->dynamic_shared = kernel->dynamicSharedMemory;
    gw_record_commit();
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

static void write_copy(const gpu_event *event, const CUpti_Activity *record)
{
    gw_copy_row placed;
    SET_EVENT(&placed, event);
    if (gw_copy_runs_take(&placed))
        return;
    const copy_record *copy = (const copy_record *)record;
    bool is_memset = record->kind == CUPTI_ACTIVITY_KIND_MEMSET;
    char text[64];
    if (is_memset)
        snprintf(text, sizeof text, "Memset (%s)",
                 memory_name(((const memset_record *)record)->memoryKind));
    else
        snprintf(text, sizeof text, "Memcpy %s (%s -> %s)", direction_name(copy->copyKind),
                 memory_name(copy->srcKind), memory_name(copy->dstKind));
    int64_t name = gw_cached_text(text);

    gw_copy_row *row = gw_record_begin(GW_COPIES);
    if (!row)
        return;
    SET_EVENT(row, event);
    row->name = name;
    row->kind = is_memset ? GW_COPY_MEMSET : GW_COPY_MEMCPY;
    row->bytes = (int64_t)copy->bytes;
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        row->from_device = ((const peer_copy_record *)record)->srcDeviceId;
        row->to_device = ((const peer_copy_record *)record)->dstDeviceId;
    }
    gw_record_commit();
}

void gw_gpu_record_write(const CUpti_Activity *record)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER)
        gw_migration_write(record);
    gpu_event event;
    if (!read_event(record, &event) || !gw_device_is_traced(event.device))
        return;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        write_kernel(&event, (const kernel_record *)record);
    else
        write_copy(&event, record);
}
