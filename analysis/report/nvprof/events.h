/* A process's events of several kinds as one stream, in order of time and under nvprof's names. */
#ifndef GW_ANALYSIS_REPORT_NVPROF_EVENTS_H
#define GW_ANALYSIS_REPORT_NVPROF_EVENTS_H

#include "analysis/report/nvprof/tables.h"

enum {
    GW_NVPROF_COPIES = 1 << 0,
    GW_NVPROF_KERNELS = 1 << 1,
    GW_NVPROF_RANGES = 1 << 2,
    GW_NVPROF_MPI_CALLS = 1 << 3,
    GW_NVPROF_CALLS = 1 << 4,
    GW_NVPROF_GPU = GW_NVPROF_COPIES | GW_NVPROF_KERNELS,
    GW_NVPROF_SOURCE_COUNT = 5,
};

typedef struct {
    gw_kind kind;
    const void *row;
    int64_t start, duration;
    const char *name;                            /* equal names have one address */
    int64_t thread, correlation, device, stream; /* GW_NULL where the kind has none */
} gw_nvprof_event;

typedef struct {
    const gw_nvprof_page *page;
    int64_t gpu_lag; /* the GPU's events come as if they were this much later */
    gw_cursor *cursors[GW_NVPROF_SOURCE_COUNT];
    gw_nvprof_event heads[GW_NVPROF_SOURCE_COUNT]; /* without a row at the end */
    const gw_nvprof_event *last;
} gw_nvprof_events;

/* `sources` are GW_NVPROF_ bits. Only events in the selected part of the run come. */
void gw_nvprof_events_open(gw_nvprof_events *events, const gw_nvprof_page *page, unsigned sources);

/* Valid until the next call; NULL at the end. */
const gw_nvprof_event *gw_nvprof_events_next(gw_nvprof_events *events);

gw_status gw_nvprof_events_close(gw_nvprof_events *events);

#endif
