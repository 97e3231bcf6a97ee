#include "wrapper/metrics/migrations.h"

#include <stdatomic.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/cuda/driver.h"
#include "wrapper/cuda/gpu_clock.h"

/* The layout of CUDA 12.0. Later ones only add fields at the end. */
typedef CUpti_ActivityUnifiedMemoryCounter2 counter_record;

#define COUNTER(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name

static const CUpti_ActivityUnifiedMemoryCounterKind counters[] = {
    [GW_MIGRATION_TO_DEVICE] = COUNTER(BYTES_TRANSFER_HTOD),
    [GW_MIGRATION_TO_HOST] = COUNTER(BYTES_TRANSFER_DTOH),
    [GW_MIGRATION_BETWEEN_DEVICES] = COUNTER(BYTES_TRANSFER_DTOD),
    [GW_MIGRATION_GPU_FAULT] = COUNTER(GPU_PAGE_FAULT),
    [GW_MIGRATION_CPU_FAULT] = COUNTER(CPU_PAGE_FAULT_COUNT),
};

static atomic_bool is_configured;

static void tell_of_failure(CUptiResult result)
{
    gw_record_note(GW_NOTE_WARNING, GW_NULL,
                   "the trace goes on without unified memory, which CUPTI cannot follow here (%s)",
                   gw_cupti_result_name(result));
}

void gw_migrations_switch(bool on)
{
    if (!is_configured)
        return;
    CUptiResult result = (on ? gw_cupti.ActivityEnable : gw_cupti.ActivityDisable)(
        CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    if (result != CUPTI_SUCCESS && on)
        tell_of_failure(result);
}

void gw_migrations_start(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&started))
        return;
    CUpti_ActivityUnifiedMemoryCounterConfig wanted[GW_COUNT_OF(counters)];
    for (size_t i = 0; i < GW_COUNT_OF(counters); i++)
        wanted[i] = (CUpti_ActivityUnifiedMemoryCounterConfig){
            CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, counters[i],
            .enable = 1};
    CUptiResult result =
        GW_CUPTI(cuptiActivityConfigureUnifiedMemoryCounter, wanted, GW_COUNT_OF(wanted));
    is_configured = result == CUPTI_SUCCESS;
    if (!is_configured)
        tell_of_failure(result);
    else if (gw_recorder_is_on())
        gw_migrations_switch(true);
}

/* A fault of the CPU has no end, and no GPU. */
bool gw_migration_is_filled_in(const CUpti_Activity *record)
{
    const counter_record *counter = (const counter_record *)record;
    return counter->start != 0 &&
           (counter->end != 0 || counter->counterKind == COUNTER(CPU_PAGE_FAULT_COUNT));
}

static int64_t device_of(const counter_record *counter, size_t kind)
{
    if (kind == GW_MIGRATION_CPU_FAULT)
        return GW_NULL;
    return kind == GW_MIGRATION_TO_HOST || kind == GW_MIGRATION_GPU_FAULT ? counter->srcId
                                                                          : counter->dstId;
}

void gw_migration_write(const CUpti_Activity *record)
{
    const counter_record *counter = (const counter_record *)record;
    size_t kind = 0;
    while (kind < GW_COUNT_OF(counters) && counters[kind] != counter->counterKind)
        kind++;
    int64_t device = device_of(counter, kind);
    if (kind == GW_COUNT_OF(counters) ||
        (device != GW_NULL && !gw_device_is_traced((uint32_t)device)))
        return;
    gw_migration_row *row = gw_record_begin(GW_MIGRATIONS);
    if (!row)
        return;
    row->start = gw_gpu_clock_to_own(counter->start);
    row->end = counter->end > counter->start ? gw_gpu_clock_to_own(counter->end) : row->start;
    row->kind = (int64_t)kind;
    row->device = device;
    row->address = (int64_t)counter->address;
    if (kind == GW_MIGRATION_CPU_FAULT)
        row->faults = 1;
    else if (kind == GW_MIGRATION_GPU_FAULT)
        row->faults = (int64_t)counter->value;
    else
        row->bytes = (int64_t)counter->value;
    gw_record_commit();
}
