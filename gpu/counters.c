#include "gpu/counters.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

/* Of CUptiResult. */
enum {
    HARDWARE_BUSY = 26,
    INSUFFICIENT_PRIVILEGES = 35,
};

bool gw_counters_call(void *cupti, const char *function, void *parameters, size_t size)
{
    int (*call)(void *) = (int (*)(void *))dlsym(cupti, function);
    int (*explain)(int, const char **) =
        (int (*)(int, const char **))dlsym(cupti, "cuptiGetResultString");
    if (!call || !explain) {
        gw_error_set("this CUPTI lacks %s; name that of CUDA 12.6 or later with --cupti", function);
        return false;
    }
    memcpy(parameters, &size, sizeof size);
    int result = call(parameters);
    const char *name = NULL;
    if (result == INSUFFICIENT_PRIVILEGES)
        gw_error_set("the driver keeps the GPU's counters for administrators (ERR_NVGPUCTRPERM); "
                     "ask yours to load the nvidia module with "
                     "NVreg_RestrictProfilingToAdminUsers=0, or to give the job CAP_SYS_ADMIN");
    else if (result == HARDWARE_BUSY)
        gw_error_set("another program holds the GPU's counters; end the other profiler, or ask "
                     "for DCGM's to be paused (dcgmi profile --pause)");
    else if (result != 0)
        gw_error_set("%s gave %s", function,
                     explain(result, &name) == 0 && name ? name : "an unknown error");
    return result == 0;
}

/* CUPTI opens these by their bare names, so it misses those beside it in a folder of pip's. */
static void load_neighbours(void *cupti)
{
    static const char *const names[] = {"libnvperf_host.so", "libnvperf_target.so"};
    char folder[PATH_MAX], path[PATH_MAX + 32];
    for (size_t i = 0; i < GW_COUNT_OF(names) && dlinfo(cupti, RTLD_DI_ORIGIN, folder) == 0; i++) {
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        (void)dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    }
}

const char *gw_counters_chip(void *cupti, int device)
{
    GW_PARAMETERS() start = {0};
    GW_PARAMETERS(size_t device; const char *chip;) about = {.device = (size_t)device};
    load_neighbours(cupti);
    return GW_CUPTI_CALL(cupti, ProfilerInitialize, start, reserved) &&
                   GW_CUPTI_CALL(cupti, DeviceGetChipName, about, chip)
               ? about.chip
               : NULL;
}

static void *open_host(void *cupti, const char *chip)
{
    GW_PARAMETERS(int profiler; const char *chip; const uint8_t *availability; void *host;)
    start = {.chip = chip};
    load_neighbours(cupti);
    if (GW_CUPTI_CALL(cupti, ProfilerHostInitialize, start, host))
        return start.host;
    gw_error_set("CUPTI has no counters for the chip %s: %s", chip, gw_error_message());
    return NULL;
}

static void close_host(void *cupti, void *host)
{
    GW_PARAMETERS(void *host;) end = {.host = host};
    if (host)
        GW_CUPTI_CALL(cupti, ProfilerHostDeinitialize, end, host);
}

typedef GW_PARAMETERS(void *host; const char *name, *help, *part, *unit; int type;) properties;

static properties properties_of(void *cupti, void *host, const char *name)
{
    properties about = {.host = host, .name = name};
    return GW_CUPTI_CALL(cupti, ProfilerHostGetMetricProperties, about, type) ? about
                                                                              : (properties){0};
}

gw_status gw_counters_list(void *cupti, const char *chip, gw_counter_visitor *visit)
{
    /* By CUpti_MetricType. */
    static const char *const endings[] = {".sum", ".ratio", ".avg.pct_of_peak_sustained_elapsed"};
    void *host = open_host(cupti, chip);
    bool listed = host != NULL;
    for (int type = 0; listed && type < (int)GW_COUNT_OF(endings); type++) {
        GW_PARAMETERS(void *host; int type; const char **names; size_t count;)
        all = {.host = host, .type = type};
        listed = GW_CUPTI_CALL(cupti, ProfilerHostGetBaseMetrics, all, count);
        for (size_t i = 0; listed && i < all.count; i++) {
            const char *help = properties_of(cupti, host, all.names[i]).help;
            visit(all.names[i], endings[type], help ? help : "");
        }
    }
    close_host(cupti, host);
    return listed ? GW_OK : GW_FAILED;
}

static bool add_counters(void *cupti, void *host, const char **names, size_t count)
{
    GW_PARAMETERS(void *host; const char **names; size_t count;)
    add = {.host = host, .names = names, .count = count};
    return GW_CUPTI_CALL(cupti, ProfilerHostConfigAddMetrics, add, count);
}

/* A host object that has refused a name refuses all later ones, so each is tried on a new one. */
static bool chip_has(void *cupti, const char *chip, const char *counter)
{
    void *host = counter ? open_host(cupti, chip) : NULL;
    bool has = host && add_counters(cupti, host, &counter, 1);
    close_host(cupti, host);
    return has;
}

static const char *other_name(const char *counter)
{
    const gw_renamed_counter *renamed = gw_renamed_counters;
    while (renamed->name && strcmp(renamed->name, counter) != 0)
        renamed++;
    return renamed->on_some_chips;
}

/* The counter's place in the plan, or the number of counters. */
static size_t place_of(const gw_counter_plan *plan, const char *counter)
{
    const char *other = other_name(counter);
    size_t place = 0;
    while (place < plan->counter_count && strcmp(plan->counters[place], counter) != 0 &&
           (!other || strcmp(plan->counters[place], other) != 0))
        place++;
    return place;
}

static const char *counter_of(const gw_metric *metric, size_t index)
{
    return index < GW_MOST_TERMS ? metric->terms[index].counter : metric->divisor;
}

static void want(gw_counter_plan *plan, const char *chip, const char *counter)
{
    if (!counter || place_of(plan, counter) < plan->counter_count)
        return;
    if (chip_has(plan->cupti, chip, counter))
        plan->counters[plan->counter_count++] = counter;
    else if (chip_has(plan->cupti, chip, other_name(counter)))
        plan->counters[plan->counter_count++] = other_name(counter);
}

static gw_status schedule(gw_counter_plan *plan)
{
    GW_PARAMETERS(void *host; size_t bytes;) room = {.host = plan->host};
    if (!add_counters(plan->cupti, plan->host, plan->counters, plan->counter_count) ||
        !GW_CUPTI_CALL(plan->cupti, ProfilerHostGetConfigImageSize, room, bytes))
        return GW_FAILED;
    plan->image_size = room.bytes;
    plan->image = calloc(room.bytes + 1, 1);
    if (!plan->image)
        return gw_fail("out of memory");

    GW_PARAMETERS(void *host; size_t bytes; uint8_t * image;)
    get = {.host = plan->host, .bytes = room.bytes, .image = plan->image};
    GW_PARAMETERS(size_t bytes; uint8_t * image; size_t passes;)
    count = {.bytes = room.bytes, .image = plan->image};
    if (!GW_CUPTI_CALL(plan->cupti, ProfilerHostGetConfigImage, get, image) ||
        !GW_CUPTI_CALL(plan->cupti, ProfilerHostGetNumOfPasses, count, passes))
        return GW_FAILED;
    plan->passes = count.passes;
    return GW_OK;
}

gw_status gw_counter_plan_make(gw_counter_plan *plan, void *cupti, const char *chip,
                               const gw_metric_list *metrics)
{
    *plan = (gw_counter_plan){
        cupti, open_host(cupti, chip), {"gpu__time_duration.sum"}, .counter_count = 1};
    if (!plan->host)
        return GW_FAILED;
    for (size_t i = 0; i < metrics->count; i++)
        for (size_t index = 0; index <= GW_MOST_TERMS; index++)
            want(plan, chip, counter_of(&metrics->items[i], index));
    return schedule(plan);
}

void gw_counter_plan_free(gw_counter_plan *plan)
{
    close_host(plan->cupti, plan->host);
    free(plan->image);
}

bool gw_counter_plan_has(const gw_counter_plan *plan, const gw_metric *metric)
{
    for (size_t index = 0; index <= GW_MOST_TERMS; index++) {
        const char *counter = counter_of(metric, index);
        if (counter && place_of(plan, counter) == plan->counter_count)
            return false;
    }
    return true;
}

const char *gw_counter_plan_unit(const gw_counter_plan *plan, const gw_metric *metric)
{
    static const char *const symbols[][2] = {
        {"percent", "%"}, {"byte", "B"}, {"byte/second", "B/s"}, {"nanosecond", "ns"}};
    if (metric->unit)
        return metric->unit;
    const char *counter = plan->counters[place_of(plan, metric->name)];
    const char *word = properties_of(plan->cupti, plan->host, counter).unit;
    for (size_t i = 0; word && i < GW_COUNT_OF(symbols); i++)
        if (strcmp(word, symbols[i][0]) == 0)
            return symbols[i][1];
    return word ? word : "";
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUPTI writes the values */
gw_status gw_counter_plan_decode(gw_counter_plan *plan, const uint8_t *data, size_t size,
                                 double *values)
{
    GW_PARAMETERS(void *host; const uint8_t *data; size_t bytes, range; const char **names;
                  size_t count; double *values;)
    get = {.host = plan->host,
           .data = data,
           .bytes = size,
           .names = plan->counters,
           .count = plan->counter_count,
           .values = values};
    return GW_CUPTI_CALL(plan->cupti, ProfilerHostEvaluateToGpuValues, get, values) ? GW_OK
                                                                                    : GW_FAILED;
}

double gw_counter_plan_value(const gw_counter_plan *plan, const gw_metric *metric,
                             const double *values)
{
    double sum = 0, divisor = metric->divisor ? values[place_of(plan, metric->divisor)] : 1;
    for (size_t i = 0; i < GW_MOST_TERMS && metric->terms[i].counter; i++)
        sum += metric->terms[i].factor * values[place_of(plan, metric->terms[i].counter)];
    return divisor == 0 ? 0 : sum / divisor;
}
