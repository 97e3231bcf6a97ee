/* The diagnosis of a long run. Who is late is judged from all its segments, and what a fix gains
 * from those that are replayed. */
#ifndef GW_ANALYSIS_SUMMARY_CONCLUSION_H
#define GW_ANALYSIS_SUMMARY_CONCLUSION_H

#include "analysis/diagnose/diagnosis.h"
#include "analysis/summary/clusters.h"

/* `variant` tells findings of one kind apart that need different fixes. */
static inline int64_t gw_finding_identity(gw_finding_kind kind, int64_t variant)
{
    return (int64_t)kind * GW_ACCOUNT_COUNT + variant;
}

gw_suspects gw_summary_suspects(const gw_summary *summary);

/* gains.c: sums up the diagnosis of the segment that stands for a cluster. */
void gw_survey_gains(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d,
                     const gw_cluster *cluster);

/* gains.c: adds the findings that the replayed segments' add up to, and sets the culprits. A
 * finding has no details: those are to be had from its `segment`. */
void gw_conclude_findings(const gw_summary *summary, const gw_suspects *suspects,
                          gw_diagnosis *whole);

/* gains.c: the gain of saving so much of the whole run's judged time, with no interval. */
gw_gain gw_gain_of_saving(const gw_diagnosis *whole, int64_t saved);

/* gains.c: makes a segment's diagnosis tell of the whole run. It keeps the findings that it shows
 * best, with their details, and takes on the whole run's verdict, gains and culprits. */
void gw_adopt_conclusion(const gw_summary *summary, const gw_diagnosis *whole, size_t segment,
                         gw_diagnosis *d);

/* `typical` and its diagnosis are those of the longest cluster, or of any segment if there is none.
 * `span` is the whole run's. */
void gw_conclude(const gw_summary *summary, const gw_suspects *suspects, const gw_evidence *typical,
                 const gw_diagnosis *of_typical, gw_stretch span, gw_diagnosis *whole);

#endif
