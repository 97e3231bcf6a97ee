/* Between the windows of --watch: which ranks have slowed the job, where their hosts show that. */
#ifndef GW_ANALYSIS_FOLLOW_LATE_H
#define GW_ANALYSIS_FOLLOW_LATE_H

#include "analysis/diagnose/slowdown.h"
#include "merge/live.h"

/* Both are by process. Start one as {0}. */
typedef struct {
    GW_VEC(gw_progress_row) marks; /* at the start of the time in hand; none after a window */
    GW_VEC(gw_growth) before;      /* in the last time that was not slow */
    bool was_slow;
} gw_late_search;

/* Takes the processes' latest progress. Once the job has been slow for twice `length`, it returns
 * the first process of those whose own time has grown, and sets `factor`; else NULL. */
const gw_live_process *gw_find_late(gw_late_search *lateness, const gw_live *live, int64_t length,
                                    double *factor);

void gw_late_search_free(gw_late_search *lateness);

#endif
