/* What is summed up of every segment. Each function takes the segment's diagnosis, or NULL in a
 * long run, most of whose segments are never replayed. */
#ifndef GW_ANALYSIS_SUMMARY_SURVEY_H
#define GW_ANALYSIS_SUMMARY_SURVEY_H

#include "analysis/diagnose/diagnosis.h"
#include "analysis/summary/summary.h"

/* survey.c: everything below. `bins` are the edges of the heat map's. */
void gw_survey(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d,
               const gw_numbers *bins);

/* Each rank's own time beyond its peers' median, where no diagnosis says more. */
typedef struct {
    int64_t *in_step; /* a row for each rank; negative where it is ahead */
    size_t steps;
} gw_lateness;

static inline int64_t gw_lateness_in(const gw_lateness *lateness, size_t rank, size_t step)
{
    return lateness->in_step[rank * lateness->steps + step];
}

/* survey_steps.c: returns how many the segment owns. */
int64_t gw_survey_steps(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d,
                        const gw_lateness *lateness);

/* survey_steps.c: of a segment that was diagnosed. */
void gw_survey_hiccups(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d);

/* heat.c: edges for a run whose steps lie within `inner`. `steps` may be NULL. */
gw_numbers gw_make_bins(gw_stretch all, gw_stretch inner, size_t ranks, const gw_steps *steps);
void gw_survey_heat(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d,
                    const gw_lateness *lateness, const gw_numbers *bins);

/* critical_path.c: of a segment that was diagnosed, and stands for `weight` times its own time. */
gw_status gw_survey_critical_path(gw_summary *summary, const gw_evidence *e, double weight);

/* mpi_calls.c: `input` is the segment's. */
gw_status gw_survey_mpi_calls(gw_summary *summary, const gw_input *input, const gw_model *model);

/* files.c */
void gw_survey_files(gw_summary *summary, const gw_evidence *e);

/* traffic.c */
void gw_survey_traffic(gw_summary *summary, const gw_evidence *e);

/* traffic.c: the whole run's, in which no class has parts. */
gw_traffic gw_summary_traffic(const gw_summary *summary, const gw_model *model);

/* traffic.c: the classes whose transfers take longer at the end of a long run than at its start. */
gw_trends gw_summary_trends(const gw_summary *summary);

#endif
