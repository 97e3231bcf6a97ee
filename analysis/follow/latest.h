/* Chooses which of a job's last seconds to judge, and when: enough steps to judge by, and few
 * enough rows to keep up. What comes faster than it can be judged is skipped. */
#ifndef GW_ANALYSIS_FOLLOW_LATEST_H
#define GW_ANALYSIS_FOLLOW_LATEST_H

#include "analysis/follow/judgement.h"
#include "merge/live.h"

/* Start one as {0}. */
typedef struct {
    bool has_begun;
    int64_t began;                /* when work was first seen */
    int64_t judged_to, judged_at; /* the last work and the horizon, at the last time */
    int64_t step;                 /* or 0 */
    int64_t least;                /* length that holds enough steps */
    double rate;                  /* of rows at the last time, in kernels for each nanosecond */
    double budget;                /* of kernels in a stretch */
    int64_t shortest;             /* stretch, whatever that costs */
    int64_t next_search;          /* for longer steps */
    double step_events;           /* in a step that such a search found; or 0 */
} gw_scope;

/* How much time is judged at once, and how much must be kept for that. */
int64_t gw_scope_length(const gw_scope *scope);
int64_t gw_scope_reach(const gw_scope *scope);

/* Sets `judgement`, unless it is too early for another. While a change awaits proof, `rather_from`
 * is when it was first seen, and the stretch begins there if that leaves enough steps; otherwise it
 * is GW_NULL. */
gw_status gw_judge_latest(gw_scope *scope, gw_live *live, const gw_selection *selection,
                          int64_t rather_from, gw_judgement **judgement);

/* Whether it rests on enough steps. */
bool gw_is_well_founded(const gw_judgement *judgement);

#endif
