/* Whether two runs' times can be compared. The steps that are found in them need not be the same
 * unit of work: one rank of a simulation may meet nobody until it prints, fifty timesteps later. */
#ifndef GW_ANALYSIS_REPORT_COMPARE_LIKENESS_H
#define GW_ANALYSIS_REPORT_COMPARE_LIKENESS_H

#include "analysis/report/compare/changes.h"

typedef struct {
    bool same_step;      /* a step of one is a step of the other */
    bool same_work;      /* both did the same in all, to their ends */
    bool untold;         /* they ran the same operations and kernels, which say too little */
    const char *why_not; /* if not `same_step`, as a clause */
} gw_likeness;

/* `same_work` is the user's word, which counts for runs that were recorded to their ends. */
gw_likeness gw_find_likeness(const gw_results *a, const gw_results *b, bool same_work);

/* With start-up's, since operations and kernels are counted over those too. */
double gw_all_steps(const gw_results *run);

static inline const gw_job_result *gw_job_of(const gw_results *run)
{
    return gw_result_row(run, GW_R_JOB, 0);
}

#endif
