/* Makes one rank's tasks from what its host issued, which is added in that order. */
#ifndef GW_ANALYSIS_LOAD_TASKS_H
#define GW_ANALYSIS_LOAD_TASKS_H

#include "analysis/load/issue_order.h"
#include "analysis/load/reading.h"

typedef struct gw_task_builder gw_task_builder;

gw_task_builder *gw_tasks_begin(gw_reading *reading);
void gw_tasks_add_event(gw_task_builder *builder, const gw_event_in_flight *event);
void gw_tasks_add_call(gw_task_builder *builder, const gw_cuda_call_row *call);

/* Fills the reading's `tasks`, and frees the builder. */
void gw_tasks_end(gw_task_builder *builder);

#endif
