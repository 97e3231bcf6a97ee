/* Adds up one rank's activities, which come in order of start, into its gw_totals. */
#ifndef GW_ANALYSIS_LOAD_TOTALS_H
#define GW_ANALYSIS_LOAD_TOTALS_H

#include "analysis/load/activity.h"

typedef struct {
    gw_totals *totals;
    gw_cover gpu, compute, nccl, any_kernel, mpi, gpu_or_mpi;
    int64_t mpi_in_gap;  /* time in MPI since the GPU fell idle */
    bool follows_on_gpu; /* the GPU event before was selected, so that a gap after it counts */
    bool follows_in_mpi;
    size_t gpu_window, mpi_window; /* those of the activities before */
} gw_adding;

gw_adding gw_totals_begin(gw_totals *totals);

/* A gap between activities that were issued in different windows of recording is not counted. */
void gw_totals_add(gw_adding *adding, const gw_activity *activity, bool selected, size_t window);

#endif
