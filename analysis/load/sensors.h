/* What --system-profiling sampled. */
#ifndef GW_ANALYSIS_LOAD_SENSORS_H
#define GW_ANALYSIS_LOAD_SENSORS_H

#include "analysis/load/input.h"

typedef struct {
    int64_t count, sum, least, most;
} gw_series;

/* One GPU's samples. `reasons` are NVML's bits for why its clock was lowered. */
typedef struct {
    int64_t process, device, samples, reasons;
    gw_series power, power_limit, energy, sm_clock, top_sm_clock, memory_clock, temperature;
    gw_series throttled;
} gw_gpu_samples;

typedef GW_VEC(gw_gpu_samples) gw_sensor_samples;

/* Each GPU of each of the rank's processes; only the samples `during`, unless that is NULL. */
gw_status gw_load_sensors(const gw_input *input, size_t rank, const gw_stretches *during,
                          gw_sensor_samples *gpus);

/* Of those, the one that was throttled most often; all 0 without samples. */
gw_status gw_load_most_throttled(const gw_input *input, size_t rank, const gw_stretches *during,
                                 gw_gpu_samples *worst);

static inline double gw_series_mean(gw_series of)
{
    return gw_ratio(of.sum, of.count);
}

static inline double gw_series_most(gw_series of)
{
    return of.count ? (double)of.most : NAN;
}

#endif
