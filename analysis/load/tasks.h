/* Makes one rank's tasks from what its host issued, which is added in that order. */
#ifndef GW_ANALYSIS_LOAD_TASKS_H
#define GW_ANALYSIS_LOAD_TASKS_H

#include "analysis/load/issue_order.h"
#include "analysis/load/reading.h"

typedef struct gw_task_builder gw_task_builder;

gw_task_builder *gw_tasks_begin(gw_reading *reading);
void gw_tasks_add_event(gw_task_builder *builder, const gw_event_in_flight *event);
void gw_tasks_add_call(gw_task_builder *builder, const gw_cuda_call_row *call, gw_link link);

/* A call for another GPU, and the short gap before it, are no pause of the host. */
void gw_tasks_add_launch_elsewhere(gw_task_builder *builder, int64_t gap,
                                   const gw_cuda_call_row *call);

/* Whether a call becomes a GW_TASK_SYNC. */
bool gw_call_synchronises(const gw_cuda_call_row *call);

/* Fills the reading's `tasks`, and frees the builder. */
void gw_tasks_end(gw_task_builder *builder);

#endif
