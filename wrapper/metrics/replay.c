#include "wrapper/metrics/replay.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/threads.h"
#include "wrapper/cuda/driver.h"
#include "wrapper/cuda/session.h"
#include "wrapper/metrics/profiler.h"
#include "wrapper/metrics/quiescence.h"

enum {
    ATTRIBUTE_MPS_ENABLED = 133, /* of CUDA 12.3 */
    FEWEST_REGISTERS = 16,       /* that a thread gets, and that CUPTI reports */
};

/* Only the thread that has the quiescence touches these. */
static gw_metric_list metrics;
static gw_map plans; /* by GPU */
static struct {
    gw_choice choice;
    gw_counter_plan *plan;
    gw_kernel_row kernel;
    CUstream stream;
    int64_t start;
} replay;

static void *cupti_library(void)
{
    Dl_info library;
    return dladdr((void *)gw_cupti.GetVersion, &library)
               ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
               : NULL;
}

static gw_status tell_of_lacking(const gw_counter_plan *plan, const char *chip)
{
    size_t lacking = 0;
    for (const gw_metric *metric = metrics.items; metric < metrics.items + metrics.count; metric++)
        if (!gw_counter_plan_has(plan, metric)) {
            gw_record_note(GW_NOTE_WARNING, GW_NULL,
                           "the chip %s lacks the metric %s; see `gpuwrap --query-metrics`", chip,
                           metric->name);
            lacking++;
        }
    return lacking < metrics.count ? GW_OK : gw_fail("the GPU has none of those named");
}

static gw_status make_plan(int device, gw_counter_plan *plan)
{
    int under_mps = 0;
    (void)GW_DRIVER(cuDeviceGetAttribute, &under_mps, (CUdevice_attribute)ATTRIBUTE_MPS_ENABLED,
                    device);
    if (under_mps)
        return gw_fail("under MPS the kernels of all clients share the counters; run without "
                       "MPS, and ranks on one GPU take turns");
    if (!metrics.names && gw_metric_list_read(gw_recorder_settings()->metrics, &metrics) != GW_OK)
        return GW_FAILED;
    void *cupti = cupti_library();
    if (!cupti)
        return gw_fail("CUPTI is no longer loaded");
    const char *chip = gw_counters_chip(cupti, device);
    if (!chip || gw_counter_plan_make(plan, cupti, chip, &metrics) != GW_OK)
        return GW_FAILED;
    return tell_of_lacking(plan, chip);
}

static gw_counter_plan *plan_for(int device)
{
    gw_counter_plan *plan = gw_map_get_pointer(&plans, (uint64_t)device);
    if (plan)
        return plan;
    gw_error_set("out of memory");
    plan = calloc(1, sizeof *plan);
    if (plan && make_plan(device, plan) == GW_OK &&
        gw_map_put_pointer(&plans, (uint64_t)device, plan))
        return plan;
    if (plan)
        gw_counter_plan_free(plan);
    free(plan);
    return NULL;
}

/* The runtime launches kernels by a handle that is not tied to a context. */
static int64_t attribute_of(CUfunction function, CUfunction_attribute attribute, int device)
{
    int value = 0;
    return GW_DRIVER(cuFuncGetAttribute, &value, attribute, function) == CUDA_SUCCESS ||
                   GW_DRIVER(cuKernelGetAttribute, &value, attribute, (CUkernel)function, device) ==
                       CUDA_SUCCESS
               ? value
               : GW_NULL;
}

/* CUPTI's own record of a replayed kernel has no times, so the row is made here. */
static void describe(gw_kernel_row *row, const CUpti_CallbackData *call, CUfunction function,
                     const CUlaunchConfig *shape, int device)
{
    uint32_t stream = 0;
    gw_row_clear(GW_KERNELS, row);
    if (GW_CUPTI(cuptiGetStreamIdEx, call->context, replay.stream,
                 replay.stream == CU_STREAM_PER_THREAD, &stream) == CUPTI_SUCCESS)
        row->stream = stream;
    row->name = replay.choice.name;
    row->device = device;
    row->correlation = call->correlationId;
    row->grid_x = shape->gridDimX;
    row->grid_y = shape->gridDimY;
    row->grid_z = shape->gridDimZ;
    row->block_x = shape->blockDimX;
    row->block_y = shape->blockDimY;
    row->block_z = shape->blockDimZ;
    int64_t registers = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS, device);
    row->registers = registers == GW_NULL ? GW_NULL : gw_max(registers, FEWEST_REGISTERS);
    row->static_shared = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, device);
    row->dynamic_shared = shape->sharedMemBytes;
}

/* `passes` is GW_NULL if nothing was measured. */
static void account(const gw_choice *choice, int64_t start, int64_t correlation, int64_t passes)
{
    int64_t end = gw_now();
    gw_choice_settle(choice, passes != GW_NULL, end - start);
    gw_replay_row *row = gw_record_begin(GW_REPLAYS);
    if (!row)
        return;
    row->start = start;
    row->end = end;
    row->correlation = correlation;
    row->passes = passes;
    gw_record_commit();
}

static gw_status start_profiler(const CUpti_CallbackData *call, int device)
{
    replay.plan = plan_for(device);
    if (!replay.plan)
        return GW_FAILED;
    gw_cuda_suspend(true);
    gw_status status = gw_profiler_begin(replay.plan, call->context);
    if (status != GW_OK)
        gw_cuda_suspend(false);
    return status;
}

bool gw_replay_begin(const gw_choice *choice, const CUpti_CallbackData *call, CUfunction function,
                     const CUlaunchConfig *shape)
{
    int64_t start = gw_now();
    uint32_t device = 0;
    char bus_id[32] = "";
    if (!call->context || gw_cupti.GetDeviceId(call->context, &device) != CUPTI_SUCCESS)
        return false;
    (void)GW_DRIVER(cuDeviceGetPCIBusId, bus_id, sizeof bus_id, (CUdevice)device);
    if (gw_quiescence_begin(bus_id) != GW_OK) {
        gw_record_note(GW_NOTE_WARNING, 1, "launches were not measured because %s",
                       gw_error_message());
    } else {
        replay.choice = *choice;
        replay.start = start;
        bool per_thread = call->functionName && strstr(call->functionName, "_ptsz");
        replay.stream = per_thread && !shape->hStream ? CU_STREAM_PER_THREAD : shape->hStream;
        describe(&replay.kernel, call, function, shape, (int)device);
        if (start_profiler(call, (int)device) == GW_OK)
            return true;
        gw_choice_give_up();
        gw_quiescence_end();
    }
    account(choice, start, call->correlationId, GW_NULL);
    return false;
}

/* Keeps whole numbers whole, and 15 digits of the others. */
static void set_value(gw_metric_row *row, double value)
{
    if (!isfinite(value))
        return;
    int exponent = 0;
    for (; fabs(value) >= 1e18; exponent++)
        value /= 10;
    for (; fabs(value) < 1e14 && value != (double)(int64_t)value && exponent > -30; exponent--)
        value *= 10;
    row->digits = (int64_t)(value + (value < 0 ? -0.5 : 0.5) * (fabs(value) < 1e15));
    row->exponent = exponent;
}

static void write_metric(const gw_metric *metric, const double *values)
{
    int64_t name = gw_record_text(metric->name);
    int64_t unit = gw_record_text(gw_counter_plan_unit(replay.plan, metric));
    gw_metric_row *row = gw_record_begin(GW_METRICS);
    if (!row)
        return;
    row->start = replay.kernel.start;
    row->end = replay.kernel.end;
    row->kernel = replay.kernel.name;
    row->correlation = replay.kernel.correlation;
    row->launch = replay.choice.launch;
    row->name = name;
    row->unit = unit;
    set_value(row, gw_counter_plan_value(replay.plan, metric, values));
    gw_record_commit();
}

/* The kernel is placed where its last pass ended. */
static void write_results(const double *values, int64_t end)
{
    replay.kernel.end = end;
    replay.kernel.start = end - (values[0] >= 0 && values[0] < 1e18 ? (int64_t)values[0] : 0);
    gw_kernel_row *row = gw_record_begin(GW_KERNELS);
    if (row) {
        *row = replay.kernel;
        gw_record_commit();
    }
    for (const gw_metric *metric = metrics.items; metric < metrics.items + metrics.count; metric++)
        if (gw_counter_plan_has(replay.plan, metric))
            write_metric(metric, values);
}

void gw_replay_end(bool launched)
{
    static double values[GW_MOST_COUNTERS];
    (void)GW_DRIVER(cuStreamSynchronize, replay.stream);
    int64_t end = gw_now(), passes = GW_NULL;
    gw_status status = gw_profiler_end(replay.plan, launched ? values : NULL);
    if (launched && status == GW_OK) {
        write_results(values, end);
        passes = (int64_t)replay.plan->passes;
    } else if (launched) {
        gw_choice_give_up();
        gw_record_note(GW_NOTE_LOSS, 1, "a kernel has no record because measuring it failed");
    }
    gw_cuda_suspend(false);
    account(&replay.choice, replay.start, replay.kernel.correlation, passes);
    gw_quiescence_end();
}
