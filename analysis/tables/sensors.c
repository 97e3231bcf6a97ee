/* What --system-profiling sampled, and what that says of a straggler. */
#include <string.h>

#include "analysis/tables/cause.h"

/* Under load most GPUs touch their power limit, so throttling counts only if it is frequent and
 * leaves the clock below the peers'. */
static const double OFTEN = 0.25, SLOWER_CLOCK = 0.95;

/* NVML's reasons for a lower clock, without that of an idle GPU. */
static const struct {
    int64_t bits;
    const char *name;
} reasons[] = {
    {0x20 | 0x40, "heat"},      {0x4, "power limit"},        {0x80, "power brake"},
    {0x8, "hardware slowdown"}, {0x2 | 0x100, "set clocks"}, {0x10, "sync boost"},
};

enum {
    ANY_REASON = 0x1fe
};

typedef struct {
    int64_t count, sum, least, most;
} series;

typedef struct {
    int64_t process, device, samples, reasons;
    series power, power_limit, energy, sm_clock, top_sm_clock, memory_clock, temperature, throttled;
} readings;

typedef GW_VEC(readings) gpu_readings;

static void add(series *to, int64_t value)
{
    if (value == GW_NULL)
        return;
    to->least = to->count ? gw_min(to->least, value) : value;
    to->most = to->count ? gw_max(to->most, value) : value;
    to->sum += value;
    to->count++;
}

static double mean(series of)
{
    return gw_ratio(of.sum, of.count);
}

static double most(series of)
{
    return of.count ? (double)of.most : NAN;
}

static void add_sample(readings *gpu, const gw_sensor_row *row)
{
    gpu->samples++;
    add(&gpu->power, row->power);
    add(&gpu->power_limit, row->power_limit);
    add(&gpu->energy, row->energy);
    add(&gpu->sm_clock, row->sm_clock);
    add(&gpu->top_sm_clock, row->top_sm_clock);
    add(&gpu->memory_clock, row->memory_clock);
    add(&gpu->temperature, row->temperature);
    add(&gpu->throttled, row->throttle == GW_NULL ? GW_NULL : (row->throttle & ANY_REASON) != 0);
    gpu->reasons |= gw_known_or(row->throttle, 0);
}

/* Each GPU of each of the rank's processes; only the samples `during`, unless that is NULL. */
static gw_status read_rank(const gw_input *input, size_t rank, const gw_stretches *during,
                           gpu_readings *gpus)
{
    gw_map places = {0};
    gw_cursor *cursor = gw_input_cursor(input, GW_SENSORS, rank, GW_ALL_COLUMNS);
    for (const gw_sensor_row *row; (row = gw_cursor_next(cursor));) {
        if (!gw_input_includes(input, row->time, row->time) ||
            (during && gw_stretches_overlap(during, row->time, row->time + 1) == 0))
            continue;
        size_t at =
            gw_map_number(&places, gw_hash_mix((uint64_t)row->process, (uint64_t)row->device));
        if (at >= gpus->count)
            gw_push(gpus, {.process = row->process, .device = row->device});
        add_sample(&gpus->items[at], row);
    }
    gw_map_free(&places);
    return gw_cursor_close(cursor);
}

/* NULL if there are none. */
static char *name_reasons(int64_t bits)
{
    char *text = NULL;
    for (size_t i = 0; i < GW_COUNT_OF(reasons); i++)
        if (bits & reasons[i].bits)
            gw_result_append(&text, ", ", reasons[i].name);
    return text;
}

static int64_t number_on_host(const gw_input *input, const readings *gpu)
{
    GW_EACH (device, &input->devices)
        if (device->process == gpu->process && device->device == gpu->device)
            return gw_known_or(device->host_index, gpu->device);
    return gpu->device;
}

static void add_row(gw_study *study, size_t rank, const readings *gpu)
{
    *(gw_sensor_result *)gw_result_add(study->results, GW_R_SENSORS) = (gw_sensor_result){
        .rank = gw_input_number(&study->input, rank),
        .gpu = number_on_host(&study->input, gpu),
        .samples = gpu->samples,
        .mean_watts = mean(gpu->power) / 1000,
        .max_watts = most(gpu->power) / 1000,
        .limit_watts = most(gpu->power_limit) / 1000,
        .joules =
            gpu->energy.count > 1 ? (double)(gpu->energy.most - gpu->energy.least) / 1000 : NAN,
        .mean_sm_mhz = mean(gpu->sm_clock),
        .min_sm_mhz = gpu->sm_clock.count ? (double)gpu->sm_clock.least : NAN,
        .memory_mhz = mean(gpu->memory_clock),
        .max_celsius = most(gpu->temperature),
        .throttled = mean(gpu->throttled),
        .reasons = name_reasons(gpu->reasons),
    };
}

gw_status gw_tabulate_sensors(gw_study *study)
{
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < study->input.ranks.count && status == GW_OK; rank++) {
        gpu_readings gpus = {0};
        if (gw_input_shows(&study->input, rank))
            status = read_rank(&study->input, rank, NULL, &gpus);
        GW_EACH (gpu, &gpus)
            add_row(study, rank, gpu);
        free(gpus.items);
    }
    return status;
}

/* Of the rank's GPUs, that which was throttled most often. Its `samples` are 0 if none is known. */
static gw_status read_worst(const gw_input *input, size_t rank, const gw_stretches *during,
                            readings *worst)
{
    gpu_readings gpus = {0};
    gw_status status = read_rank(input, rank, during, &gpus);
    *worst = (readings){0};
    GW_EACH (gpu, &gpus)
        if (worst->samples == 0 || gpu->throttled.sum > worst->throttled.sum)
            *worst = *gpu;
    free(gpus.items);
    return status;
}

gw_status gw_explain_throttling(const gw_study *study, const gw_conduct *ranks, size_t count,
                                const bool *late, gw_culprit_result *row)
{
    if (!row->reason || strcmp(row->cause, "kernel") != 0 || strcmp(row->reason, "slower") != 0)
        return GW_OK;
    gw_stretches during = {0};
    const gw_step *steps = study->graph.steps.items;
    for (size_t step = 1; step < study->graph.steps.count; step++)
        if (late[step])
            gw_stretches_add(&during, steps[step - 1].end, steps[step].end);

    readings own, peer;
    gw_numbers clocks = {0};
    gw_status status = read_worst(&study->input, ranks[0].rank, &during, &own);
    for (size_t i = 1; i < count && status == GW_OK; i++) {
        status = read_worst(&study->input, ranks[i].rank, &during, &peer);
        if (peer.sm_clock.count)
            gw_push(&clocks, peer.sm_clock.sum / peer.sm_clock.count);
    }
    double usual =
        clocks.count ? (double)gw_median(clocks.items, clocks.count) : most(own.top_sm_clock);
    if (usual > 0 && mean(own.throttled) >= OFTEN && mean(own.sm_clock) < SLOWER_CLOCK * usual) {
        free(row->reason);
        row->reason = gw_copy_text("throttled");
        row->factor = mean(own.sm_clock) / usual;
        row->throttled_by = name_reasons(own.reasons);
    }
    free(clocks.items);
    free(during.items);
    return status;
}
