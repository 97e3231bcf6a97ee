/* Asks the analysis whether a running job hangs, and gives a pause the benefit of the doubt. */
#ifndef GW_ANALYSIS_FOLLOW_STANDSTILL_H
#define GW_ANALYSIS_FOLLOW_STANDSTILL_H

#include "analysis/follow/latest.h"

/* Whether most processes have got nothing done for long enough to ask. A few may be idle by design,
 * as a master or a server is. */
bool gw_may_stand_still(const gw_scope *scope, const gw_live *live);

/* Judges each process's last work and last records. */
gw_status gw_judge_ends(const gw_scope *scope, gw_live *live, const gw_selection *selection,
                        gw_judgement **judgement);

/* For how long ranks have waited in what does not end; 0 if they do not. */
int64_t gw_stuck_time(const gw_judgement *judgement);

/* The ranks that no longer write; to free. */
gw_numbers gw_silent_ranks(const gw_live *live);

#endif
