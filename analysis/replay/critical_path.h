/* The chain of work and transfers that the end of the last step waited for. */
#ifndef GW_ANALYSIS_REPLAY_CRITICAL_PATH_H
#define GW_ANALYSIS_REPLAY_CRITICAL_PATH_H

#include "analysis/steps/steps.h"

/* One rank's share of the path, within the judged steps. */
typedef struct {
    gw_stretches on_gpu; /* in order of time */
    int64_t on_host;
    gw_tallies transfers; /* by operation kind */
} gw_path_share;

/* One share for each rank. */
gw_path_share *gw_find_critical_path(const gw_model *model, const gw_steps *steps);
void gw_critical_path_free(gw_path_share *shares, size_t count);

#endif
