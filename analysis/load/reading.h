/* One rank while it is read: its share of the model, with indices that count from its own start. */
#ifndef GW_ANALYSIS_LOAD_READING_H
#define GW_ANALYSIS_LOAD_READING_H

#include "analysis/load/activity.h"

typedef struct {
    const gw_input *input;
    size_t index;
    gw_rank *rank;
    const gw_map *collective_kernels; /* by name: the kind of operation */
    const gw_numbers *breaks;         /* sorted times of issue that no task of work may span */
    GW_VEC(gw_task) tasks;
    GW_VEC(gw_interval) intervals;
    GW_VEC(gw_part) parts;
    gw_numbers matches;  /* for each part from /operations: as in the run file, or GW_NULL */
    gw_map carriers;     /* the interval of each kernel and MPI call that has one */
    int64_t main_thread; /* the one that completes the most MPI operations */
} gw_reading;

static inline uint64_t gw_carrier_key(bool is_mpi, int64_t row)
{
    return (uint64_t)row * 2 + is_mpi;
}

/* operations.c: intervals and parts, whose `match` is left to be numbered. */
gw_status gw_read_operations(gw_reading *reading);

/* operations.c: an interval for a kernel in which ranks meet. Returns its index. */
int32_t gw_add_own_kernel(gw_reading *reading, const gw_activity *kernel, int64_t kind);

/* events.c: tasks, totals and tallies, in one pass over the rank's events. */
gw_status gw_read_events(gw_reading *reading);

#endif
