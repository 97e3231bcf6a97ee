#include "analysis/load/sensors.h"

/* NVML's reasons for a lower clock, without that of an idle GPU. */
enum {
    ANY_REASON = 0x1fe
};

static void add(gw_series *to, int64_t value)
{
    if (value == GW_NULL)
        return;
    to->least = to->count ? gw_min(to->least, value) : value;
    to->most = to->count ? gw_max(to->most, value) : value;
    to->sum += value;
    to->count++;
}

static void add_sample(gw_gpu_samples *gpu, const gw_sensor_row *row)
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

gw_status gw_load_sensors(const gw_input *input, size_t rank, const gw_stretches *during,
                          gw_sensor_samples *gpus)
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

gw_status gw_load_most_throttled(const gw_input *input, size_t rank, const gw_stretches *during,
                                 gw_gpu_samples *worst)
{
    gw_sensor_samples gpus = {0};
    gw_status status = gw_load_sensors(input, rank, during, &gpus);
    *worst = (gw_gpu_samples){0};
    GW_EACH (gpu, &gpus)
        if (worst->samples == 0 || gpu->throttled.sum > worst->throttled.sum)
            *worst = *gpu;
    free(gpus.items);
    return status;
}
