/* Runs the stages on one segment, in their order: load, steps, baseline, replay, diagnose. */
#ifndef GW_ANALYSIS_EXAMINE_H
#define GW_ANALYSIS_EXAMINE_H

#include "analysis/load/segments.h"
#include "analysis/report/tables/tables.h"

/* What all segments share. */
typedef struct {
    gw_input input;
    gw_names names;
    gw_segments segments;
    gw_links links;      /* but for the leader, only their mendings and `rank` */
    gw_history *history; /* but for the leader, only its `pace` and `groups` */
    gw_results *results;
} gw_subject;

/* On the whole team. Free the links also after a failure. */
gw_status gw_examine_links(gw_subject *subject);

/* The stages up to the baseline. Free the analysis also after a failure. */
gw_status gw_examine(const gw_subject *subject, size_t segment, gw_analysis *a);

/* What those found, without a schedule. */
gw_evidence gw_evidence_of(const gw_analysis *a);

/* The replays and the diagnosis. `suspects` and `trends` are a long run's, or NULL. */
gw_status gw_examine_causes(gw_analysis *a, const gw_suspects *suspects, const gw_trends *trends);

/* Whether the run ends in a hang, from a summary of all its segments. */
gw_status gw_examine_ending(const gw_analysis *a, const gw_summary *summary, gw_hang *hang);

/* Frees what is the segment's. */
void gw_analysis_free(gw_analysis *a);

#endif
