/* What --system-profiling says of a straggler. */
#ifndef GW_ANALYSIS_TABLES_SENSORS_H
#define GW_ANALYSIS_TABLES_SENSORS_H

#include "analysis/tables/cause.h"

/* Makes `throttled` the reason of a culprit whose kernels are `slower`, if in the `late` steps its
 * GPU was throttled to a lower clock than its peers'. `ranks` has the culprit first. */
gw_status gw_explain_throttling(const gw_study *study, const gw_conduct *ranks, size_t count,
                                const bool *late, gw_culprit_result *row);

#endif
