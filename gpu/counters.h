/* CUPTI's host API for counters: which of them a chip has, how to schedule them, and what the
 * GPU's raw data mean. It needs no GPU. Its parameters are declared here, as CUPTI's own header is
 * C++ and came only with CUDA 12.6. `cupti` is a handle from dlopen(). */
#ifndef GW_GPU_COUNTERS_H
#define GW_GPU_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

#include "gpu/metrics.h"

/* Declares the parameters of one of CUPTI's profiling functions, which all begin alike. */
#define GW_PARAMETERS(...) \
    struct {               \
        size_t size;       \
        void *reserved;    \
        __VA_ARGS__        \
    }

/* Calls cuptiNAME with parameters whose final member is `last`. */
#define GW_CUPTI_CALL(cupti, name, parameters, last)          \
    gw_counters_call(cupti, "cupti" #name, &(parameters),     \
                     offsetof(__typeof__(parameters), last) + \
                         sizeof(__typeof__((parameters).last)))

/* False, with a message that says what to do, unless the function is there and succeeds. */
bool gw_counters_call(void *cupti, const char *function, void *parameters, size_t size);

/* Starts CUPTI's profiler and names the chip of a GPU, as in GH100. Needs cuInit(); NULL on
 * failure. */
const char *gw_counters_chip(void *cupti, int device);

/* Visits each of the chip's counters, with a usual ending. */
typedef void gw_counter_visitor(const char *name, const char *ending, const char *help);
gw_status gw_counters_list(void *cupti, const char *chip, gw_counter_visitor *visit);

enum {
    GW_MOST_COUNTERS = 1 + GW_MOST_METRICS * (GW_MOST_TERMS + 1)
};

/* How to measure some metrics, and a kernel's time, on one chip. */
typedef struct {
    void *cupti, *host;
    const char *counters[GW_MOST_COUNTERS]; /* the first is the kernel's time */
    size_t counter_count;
    uint8_t *image; /* the schedule, for the GPU */
    size_t image_size, passes;
} gw_counter_plan;

/* Leaves out the metrics that the chip lacks. Free the plan also after a failure. */
gw_status gw_counter_plan_make(gw_counter_plan *plan, void *cupti, const char *chip,
                               const gw_metric_list *metrics);
void gw_counter_plan_free(gw_counter_plan *plan);

bool gw_counter_plan_has(const gw_counter_plan *plan, const gw_metric *metric);

/* The metric's own unit, or else CUPTI's word for it. */
const char *gw_counter_plan_unit(const gw_counter_plan *plan, const gw_metric *metric);

/* Turns the GPU's data on one kernel into a value for each counter. */
gw_status gw_counter_plan_decode(gw_counter_plan *plan, const uint8_t *data, size_t size,
                                 double *values);

/* Of a metric that the plan has. A ratio of nothing is 0, as in nvprof. */
double gw_counter_plan_value(const gw_counter_plan *plan, const gw_metric *metric,
                             const double *values);

#endif
