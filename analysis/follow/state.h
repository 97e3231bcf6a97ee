/* What is known of one attempt of a running job, and how each look at its folder changes that. */
#ifndef GW_ANALYSIS_FOLLOW_STATE_H
#define GW_ANALYSIS_FOLLOW_STATE_H

#include "analysis/follow/alarm.h"
#include "analysis/follow/changes.h"
#include "analysis/follow/habits.h"
#include "analysis/follow/late.h"
#include "analysis/follow/standstill.h"

/* What a look has changed. */
typedef struct {
    bool verdict, standstill;
    int64_t stood_still;         /* for so long, if the job has gone on; else 0 */
    double slowed;               /* by this factor; else NaN */
    const gw_live_process *late; /* it has made the job `late_by` times as slow; or NULL */
    double late_by;
    const gw_condition *tripped;
} gw_news;

typedef struct {
    gw_scope scope;
    int64_t steps_began;  /* the start of the first time that was judged or timed */
    gw_judgement *latest; /* that could be analysed; or NULL */
    gw_judgement *doubt;  /* the latest, while none has been well founded; or NULL */
    gw_work_phase phase;  /* of `latest` */
    bool is_repeated;     /* under --watch: the window before it had its verdict too */
    gw_settled_verdict verdict;
    gw_judgement *standstill; /* while ranks wait in vain; or NULL */
    int64_t next_standstill_check;

    gw_tempo tempo;
    double slowdown; /* against the job's past, as a share; or NaN */
    bool is_unseen;  /* under --watch: it is so much slower than in the latest window that its work
                        may be another */
    gw_settled_tempo told;
    gw_past past;
    gw_call_counts counts;
    gw_late_search lateness;
    gw_habits habits;
    gw_alarm alarm;
} gw_job_state;

gw_job_state gw_job_state_make(gw_conditions conditions, int64_t hold);
void gw_job_state_free(gw_job_state *state);

/* After a look at the folder. */
gw_status gw_job_state_update(gw_job_state *state, gw_live *live, const gw_selection *selection,
                              gw_news *news);

/* The judgement that stands, with the present pace in its results; or NULL. */
gw_judgement *gw_job_state_verdict(const gw_job_state *state);

#endif
