/* One rank while it is read: its share of the model, with indices that count from its own start. */
#ifndef GW_ANALYSIS_LOAD_READING_H
#define GW_ANALYSIS_LOAD_READING_H

#include "analysis/load/activity.h"

/* Polls with work between them, the last of which is an interval. */
typedef struct {
    int32_t interval;
    int64_t start;
} gw_polling_loop;

typedef struct {
    const gw_input *input;
    size_t index;
    gw_rank *rank;
    const gw_map *collective_kernels; /* by name: the kind of operation */
    const gw_numbers *breaks;         /* sorted times of issue that no task of work may span */
    GW_VEC(gw_task) tasks;
    GW_VEC(gw_interval) intervals;
    GW_VEC(gw_part) parts;
    gw_numbers matches; /* for each part from /operations: as in the run file, or GW_NULL */
    gw_map carriers;    /* the interval of each kernel and MPI call that has one */
    GW_VEC(gw_polling_loop) loops; /* in order */
    int64_t main_thread;           /* the one that completes the most MPI operations */
} gw_reading;

static inline uint64_t gw_carrier_key(bool is_mpi, int64_t row)
{
    return (uint64_t)row * 2 + is_mpi;
}

/* operations.c: intervals and parts, whose `match` is left to be numbered. */
gw_status gw_read_operations(gw_reading *reading);

/* operations.c: an interval for a kernel in which ranks meet. Returns its index. */
int32_t gw_add_own_kernel(gw_reading *reading, const gw_activity *kernel, int64_t kind);

/* polling.c: keeps the loops that wait, and makes their intervals begin with them. */
void gw_choose_waiting_loops(gw_reading *reading);

/* polling.c: once the waits are found, ends each of those intervals with its wait. */
void gw_trim_waiting_loops(gw_model *model);

/* one_sided.c: the waits of locks, flushes and the like, once the others are found. */
void gw_find_one_sided_waits(const gw_input *input, gw_model *model);

/* events.c: tasks, totals and tallies, in one pass over the rank's events. */
gw_status gw_read_events(gw_reading *reading);

#endif
