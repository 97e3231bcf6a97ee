/* One rank while it is read: its share of the model, with indices that count from its own start. */
#ifndef GW_ANALYSIS_LOAD_READING_H
#define GW_ANALYSIS_LOAD_READING_H

#include "analysis/load/activity.h"
#include "analysis/load/issue_order.h"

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
    GW_VEC(int32_t) edges;         /* the recorded ones */
    GW_VEC(gw_interval) intervals; /* each library's in the order of their rows */
    GW_VEC(gw_part) parts;
    gw_numbers matches;            /* for each part: as in the run file, or GW_NULL */
    GW_VEC(gw_polling_loop) loops; /* in order */
    int64_t main_thread;           /* the one that completes the most MPI operations */
    gw_map lanes;                  /* their numbers */
} gw_reading;

static inline int32_t gw_number_lane(gw_reading *reading, gw_lane lane)
{
    size_t number =
        gw_map_number(&reading->lanes, ((uint64_t)lane.process << 48) ^
                                           ((uint64_t)lane.device << 36) ^ (uint64_t)lane.number);
    if (number == reading->rank->lanes.count)
        gw_push(&reading->rank->lanes, lane);
    return (int32_t)number;
}

static inline int32_t gw_number_stream(gw_reading *reading, int64_t process, int64_t device,
                                       int64_t stream)
{
    return gw_number_lane(reading, (gw_lane){process, gw_known_or(device, 0), stream});
}

/* operations.c: intervals and parts, whose `match` is left to be numbered. */
gw_status gw_read_operations(gw_reading *reading);

/* operations.c: an interval for a kernel in which ranks meet. Returns its index. */
int32_t gw_add_own_kernel(gw_reading *reading, const gw_activity *kernel, int64_t kind);

typedef struct {
    int64_t kind, name;
    int64_t match; /* beyond those of the run file; or GW_NULL, to match it by its times */
    int64_t start, end;
} gw_meeting;

/* operations.c: an interval with no row, in which GPUs of one process wait for each other. Returns
 * it as an event that blocks the host. */
gw_event_in_flight gw_add_meeting(gw_reading *reading, gw_meeting meeting);

/* polling.c: keeps the loops that wait, and makes their intervals begin with them. */
void gw_choose_waiting_loops(gw_reading *reading);

/* polling.c: once the waits are found, ends each of those intervals with its wait. */
void gw_trim_waiting_loops(gw_model *model);

/* one_sided.c: the waits of locks, flushes and the like, once the others are found. */
void gw_find_one_sided_waits(const gw_input *input, gw_model *model);

/* events.c: tasks, totals and tallies, in one pass over the rank's events. */
gw_status gw_read_events(gw_reading *reading);

#endif
