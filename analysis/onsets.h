/* Reads the run on both sides of each slow period's onset, and keeps those that are slowdowns. */
#ifndef GW_ANALYSIS_ONSETS_H
#define GW_ANALYSIS_ONSETS_H

#include "analysis/examine.h"

/* Fills the `slowdowns` of the subject's history. `held` is the run if that is in one piece. */
gw_status gw_examine_onsets(const gw_subject *subject, const gw_summary *summary,
                            const gw_analysis *held);

#endif
