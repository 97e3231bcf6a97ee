/* By how much a rank's running totals grew in some time. */
#ifndef GW_ANALYSIS_MODEL_GROWTH_H
#define GW_ANALYSIS_MODEL_GROWTH_H

#include "analysis/model/model.h"

typedef struct {
    gw_counters counters;               /* all 0 with fewer than two heartbeats */
    int64_t elapsed;                    /* of the next three; 0 with fewer than two rows */
    int64_t collectives, calls, in_mpi; /* as in /progress */
} gw_growth;

#endif
