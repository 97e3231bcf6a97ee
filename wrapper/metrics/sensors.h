/* --system-profiling: power, energy, clocks, temperature and throttling, from NVML. */
#ifndef GW_WRAPPER_METRICS_SENSORS_H
#define GW_WRAPPER_METRICS_SENSORS_H

#include "wrapper/cuda/libcupti.h"

/* Takes note of the GPU of a new context. */
void gw_sensors_add(CUcontext context);

/* Writes a row for each such GPU. Too slow for the program's threads; for one thread at a time. */
void gw_sensors_sample(void);

#endif
