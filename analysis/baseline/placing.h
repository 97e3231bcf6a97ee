/* Places the cut of a piece of a step on its tasks. */
#ifndef GW_ANALYSIS_BASELINE_PLACING_H
#define GW_ANALYSIS_BASELINE_PLACING_H

#include "analysis/baseline/ledger.h"
#include "analysis/baseline/streams.h"

/* Nanoseconds by which a task's work, and the host's time before it, get shorter. */
typedef struct {
    float gpu, host;
} gw_cut;

/* The time of some tasks on a resource. */
int64_t gw_time_of_tasks(const gw_model *model, gw_task_range range, gw_resource resource);

/* Adds `cut` to the tasks' cuts. `time` is theirs. */
void gw_spread_cut(const gw_model *model, gw_cut *cuts, gw_task_range range, gw_resource resource,
                   int64_t time, double cut);

/* A rank with next to no work does not show where in a step more would go. It is taken to do that
 * where it now waits. */
void gw_take_over_work(const gw_model *model, gw_cut *cuts, gw_task_range range, double work);

#endif
