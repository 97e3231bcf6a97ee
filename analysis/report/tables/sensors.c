/* Power, clocks and temperature. */
#include "analysis/load/sensors.h"
#include "analysis/report/tables/tables.h"

/* NVML's reasons for a lower clock, without that of an idle GPU. */
static const struct {
    int64_t bits;
    const char *name;
} reasons[] = {
    {0x20 | 0x40, "heat"},      {0x4, "power limit"},        {0x80, "power brake"},
    {0x8, "hardware slowdown"}, {0x2 | 0x100, "set clocks"}, {0x10, "sync boost"},
};

char *gw_name_throttle_reasons(int64_t bits)
{
    char *text = NULL;
    for (size_t i = 0; i < GW_COUNT_OF(reasons); i++)
        if (bits & reasons[i].bits)
            gw_result_append(&text, ", ", reasons[i].name);
    return text;
}

static int64_t number_on_host(const gw_input *input, const gw_gpu_samples *gpu)
{
    GW_EACH (device, &input->devices)
        if (device->process == gpu->process && device->device == gpu->device)
            return gw_known_or(device->host_index, gpu->device);
    return gpu->device;
}

static void add_row(const gw_analysis *a, size_t rank, const gw_gpu_samples *gpu)
{
    *(gw_sensor_result *)gw_result_add(a->results, GW_R_SENSORS) = (gw_sensor_result){
        .rank = gw_input_number(&a->input, rank),
        .gpu = number_on_host(&a->input, gpu),
        .samples = gpu->samples,
        .mean_watts = gw_series_mean(gpu->power) / 1000,
        .max_watts = gw_series_most(gpu->power) / 1000,
        .limit_watts = gw_series_most(gpu->power_limit) / 1000,
        .joules =
            gpu->energy.count > 1 ? (double)(gpu->energy.most - gpu->energy.least) / 1000 : NAN,
        .mean_sm_mhz = gw_series_mean(gpu->sm_clock),
        .min_sm_mhz = gpu->sm_clock.count ? (double)gpu->sm_clock.least : NAN,
        .memory_mhz = gw_series_mean(gpu->memory_clock),
        .max_celsius = gw_series_most(gpu->temperature),
        .throttled = gw_series_mean(gpu->throttled),
        .reasons = gw_name_throttle_reasons(gpu->reasons),
    };
}

gw_status gw_tabulate_sensors(const gw_analysis *a)
{
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < a->input.ranks.count && status == GW_OK; rank++) {
        gw_sensor_samples gpus = {0};
        if (gw_input_shows(&a->input, rank))
            status = gw_load_sensors(&a->input, rank, NULL, &gpus);
        GW_EACH (gpu, &gpus)
            add_row(a, rank, gpu);
        free(gpus.items);
    }
    return status;
}
