/* Whether a job hangs, and on whom. docs/killed-jobs.md gives the rules. */
#ifndef GW_ANALYSIS_DIAGNOSE_HANG_H
#define GW_ANALYSIS_DIAGNOSE_HANG_H

#include "analysis/model/hang.h"
#include "analysis/steps/steps.h"

/* hang.c: `patience`, `moment`, and each rank's `seen` and `progress`. */
gw_hang gw_measure_progress(const gw_model *model, const gw_steps *steps);

/* hang.c: the same where no rank has done anything yet. */
gw_hang gw_begin_hang(const gw_model *model, int64_t patience, int64_t moment);

/* hang.c: whether a rank stands still, in which case the standings and the stuck operations are
 * worth loading. */
bool gw_suspect_hang(const gw_model *model, const gw_hang *hang);

/* hang_chain.c: `kind` and `culprits`, from those. */
void gw_follow_chains(gw_hang *hang);

void gw_hang_free(gw_hang *hang);

#endif
