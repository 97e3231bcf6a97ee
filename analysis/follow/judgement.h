/* The usual merge and analysis, of some clips. */
#ifndef GW_ANALYSIS_FOLLOW_JUDGEMENT_H
#define GW_ANALYSIS_FOLLOW_JUDGEMENT_H

#include "analysis/analysis.h"
#include "analysis/follow/tempo.h"
#include "merge/trace.h"

typedef struct {
    gw_results results; /* empty if the clips could not be analysed */
    char *refusal;      /* why not, if it was for an option's sake; or NULL */
    gw_stretch time;    /* on the job's clock */
    int64_t steps;      /* or stretches, that were judged */
    gw_tempo tempo;
    size_t holders;
} gw_judgement;

/* Takes over the clips. `rank` is the one whose progress is followed. */
gw_status gw_judge(gw_traces clips, gw_stretch time, const gw_selection *selection, int64_t rank,
                   gw_judgement **judgement);

/* Makes `*holder` hold `judgement` in place of what it held, which is freed with its last holder.
 * Either may be NULL. */
void gw_hold(gw_judgement **holder, gw_judgement *judgement);

static inline gw_verdict_result *gw_verdict_of(const gw_judgement *judgement)
{
    return gw_result_row(&judgement->results, GW_R_VERDICT, 0);
}

bool gw_verdict_is(const gw_judgement *judgement, gw_verdict kind);
bool gw_pattern_is(const gw_judgement *judgement, const char *pattern);

#endif
