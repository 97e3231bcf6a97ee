/* Follows a run's pace over time, and explains its slowdowns. */
#ifndef GW_ANALYSIS_HISTORY_H
#define GW_ANALYSIS_HISTORY_H

#include "analysis/examine.h"

/* Plans the subject's segments. For a watched run it first finds the pace and the windows' weights,
 * and then no segment has windows of two groups. `selected` is its input. */
gw_status gw_plan_run(gw_subject *subject, const gw_input *selected);

/* Once all segments are summed up. `held` is the run if that is in one piece, or else NULL. */
gw_status gw_find_slowdowns(const gw_subject *subject, const gw_summary *summary,
                            const gw_analysis *held);

void gw_history_free(gw_history *history);

#endif
