/* Decides what a person would call a change. One slow step shows in every stretch that holds it, so
 * a change must show in two that do not overlap. Pure. */
#ifndef GW_ANALYSIS_FOLLOW_CHANGES_H
#define GW_ANALYSIS_FOLLOW_CHANGES_H

#include "analysis/follow/judgement.h"

/* Start one as {0}. */
typedef struct {
    gw_judgement *shown;     /* the latest that agrees with what was last told; or NULL */
    gw_judgement *candidate; /* the latest, if that differs; or NULL */
    int64_t since;           /* the end of the first that agreed with the candidate */
    int64_t doubted;         /* the same for the first that differed from what is shown */
    bool was_clear;          /* what is shown has named a rank that cost much */
} gw_settled_verdict;

/* Whether the verdict has changed. `is_last` if no other will come soon. */
bool gw_settle_verdict(gw_settled_verdict *settled, gw_judgement *judgement, bool is_last);

/* Whether two verdicts are of one kind, with the same worst rank. */
bool gw_verdicts_agree(const gw_judgement *a, const gw_judgement *b);

typedef struct {
    gw_tempo told; /* unknown at first */
    int direction; /* in which the latest tempos differ from that; or 0 */
    int64_t since;
} gw_settled_tempo;

/* How many times as slow the job has become, if that is a change; else NaN. */
double gw_settle_tempo(gw_settled_tempo *settled, gw_stretch time, gw_tempo tempo);

#endif
