/* --metrics, --system-profiling and --unified-memory-profiling. With any of them this part stands
 * between CUPTI and wrapper/cuda/calls.h; without, none of it runs. */
#ifndef GW_WRAPPER_METRICS_MEASURING_H
#define GW_WRAPPER_METRICS_MEASURING_H

#include "wrapper/cuda/libcupti.h"

/* To subscribe with, in place of gw_calls_callback(). */
void gw_measuring_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                           const void *data);

void gw_measuring_start(void);

#endif
