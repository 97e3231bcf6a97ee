/* What a culprit did while its peers did not, in the steps in which it was late. */
#ifndef GW_ANALYSIS_TABLES_CAUSE_H
#define GW_ANALYSIS_TABLES_CAUSE_H

#include "analysis/tables/study.h"

/* What one rank did in those steps. */
typedef struct {
    size_t rank;
    gw_tallies work;   /* kernels and copies */
    int64_t gap;       /* own time with neither */
    gw_stretches gaps; /* where that lies */
} gw_conduct;

/* host_gap.c: fills in the `name` and `reason` of a culprit whose host gaps are `excess` longer
 * than its peers'. `ranks` has the culprit first. */
gw_status gw_explain_host_gap(const gw_study *study, const gw_conduct *ranks, size_t count,
                              int64_t excess, gw_culprit_result *row);

/* sensors.c: makes `throttled` the reason of a culprit whose kernels are `slower`, if in the `late`
 * steps its GPU was throttled to a lower clock than its peers'. `ranks` has the culprit first. */
gw_status gw_explain_throttling(const gw_study *study, const gw_conduct *ranks, size_t count,
                                const bool *late, gw_culprit_result *row);

/* cause_text.c: the cause as a sentence, and a thing to try; both to be freed. */
char *gw_cause_sentence(const gw_culprit_result *culprit);
char *gw_cause_advice(const gw_culprit_result *culprit, bool rotating);

#endif
