/* CUPTI's range profiler, around one launch. It holds the GPU's counters only in between, so that
 * processes can take turns. For one thread at a time. */
#ifndef GW_WRAPPER_METRICS_PROFILER_H
#define GW_WRAPPER_METRICS_PROFILER_H

#include "gpu/counters.h"
#include "wrapper/cuda/libcupti.h"

/* The context's next kernel will run once for each pass of the plan. */
gw_status gw_profiler_begin(gw_counter_plan *plan, CUcontext context);

/* Gives a value for each counter of the plan, unless `values` is NULL. */
gw_status gw_profiler_end(gw_counter_plan *plan, double *values);

#endif
