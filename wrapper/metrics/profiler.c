#include "wrapper/metrics/profiler.h"

#include <stdlib.h>

/* Of CUpti_ProfilerRange and CUpti_ProfilerReplayMode. */
enum {
    RANGE_FOR_EACH_KERNEL = 1,
    KERNEL_REPLAY = 2,
};

typedef GW_PARAMETERS(void *profiler;) bare_parameters;

static void *profiler;
static uint8_t *data; /* what the GPU counted */
static size_t data_size;

static bool make_room(gw_counter_plan *plan)
{
    GW_PARAMETERS(void *profiler; const char **names; size_t count, ranges; uint32_t nodes;
                  size_t bytes;)
    room = {.profiler = profiler,
            .names = plan->counters,
            .count = plan->counter_count,
            .ranges = 1,
            .nodes = 1};
    if (!GW_CUPTI_CALL(plan->cupti, RangeProfilerGetCounterDataSize, room, bytes))
        return false;
    data_size = room.bytes;
    data = calloc(data_size + 1, 1);
    if (!data) {
        gw_error_set("out of memory");
        return false;
    }
    GW_PARAMETERS(void *profiler; size_t bytes; uint8_t * data;)
    clear = {.profiler = profiler, .bytes = data_size, .data = data};
    return GW_CUPTI_CALL(plan->cupti, RangeProfilerCounterDataImageInitialize, clear, data);
}

static bool configure(const gw_counter_plan *plan)
{
    GW_PARAMETERS(void *profiler; size_t image_size; const uint8_t *image; size_t data_size;
                  uint8_t * data; int range, replay; size_t ranges; uint16_t levels, first_level;
                  size_t pass; uint16_t level;)
    set = {.profiler = profiler,
           .image_size = plan->image_size,
           .image = plan->image,
           .data_size = data_size,
           .data = data,
           .range = RANGE_FOR_EACH_KERNEL,
           .replay = KERNEL_REPLAY,
           .ranges = 1,
           .levels = 1,
           .first_level = 1,
           .level = 1};
    return GW_CUPTI_CALL(plan->cupti, RangeProfilerSetConfig, set, level);
}

static void release(const gw_counter_plan *plan)
{
    bare_parameters end = {.profiler = profiler};
    GW_CUPTI_CALL(plan->cupti, RangeProfilerDisable, end, profiler);
    free(data);
    data = NULL;
}

gw_status gw_profiler_begin(gw_counter_plan *plan, CUcontext context)
{
    GW_PARAMETERS(CUcontext context; void *profiler;) enable = {.context = context};
    if (!GW_CUPTI_CALL(plan->cupti, RangeProfilerEnable, enable, profiler))
        return GW_FAILED;
    profiler = enable.profiler;
    bare_parameters start = {.profiler = profiler};
    if (make_room(plan) && configure(plan) &&
        GW_CUPTI_CALL(plan->cupti, RangeProfilerStart, start, profiler))
        return GW_OK;
    release(plan);
    return GW_FAILED;
}

static gw_status read_values(gw_counter_plan *plan, double *values)
{
    GW_PARAMETERS(void *profiler; size_t dropped;) fetch = {.profiler = profiler};
    GW_PARAMETERS(const uint8_t *data; size_t bytes, ranges;)
    found = {.data = data, .bytes = data_size};
    if (!GW_CUPTI_CALL(plan->cupti, RangeProfilerDecodeData, fetch, dropped) ||
        !GW_CUPTI_CALL(plan->cupti, RangeProfilerGetCounterDataInfo, found, ranges))
        return GW_FAILED;
    if (found.ranges != 1 || fetch.dropped != 0)
        return gw_fail("CUPTI measured %zu kernels in one launch", found.ranges + fetch.dropped);
    return gw_counter_plan_decode(plan, data, data_size, values);
}

gw_status gw_profiler_end(gw_counter_plan *plan, double *values)
{
    GW_PARAMETERS(void *profiler; size_t pass, level; uint8_t is_done;)
    stop = {.profiler = profiler};
    gw_status status =
        GW_CUPTI_CALL(plan->cupti, RangeProfilerStop, stop, is_done) ? GW_OK : GW_FAILED;
    if (status == GW_OK && values)
        status = read_values(plan, values);
    release(plan);
    return status;
}
