/* Compares two runs' results. */
#ifndef GW_ANALYSIS_REPORT_CHANGES_H
#define GW_ANALYSIS_REPORT_CHANGES_H

#include "analysis/report/results.h"

/* Fills the `changes` table of `results`. Times are per step where both runs have steps, so that
 * runs of different lengths compare. */
void gw_find_changes(const gw_results *baseline, gw_results *results);

#endif
