/* Finds the periods in which a job was slower than before, at one size of block. */
#ifndef GW_ANALYSIS_PACE_SLOW_PERIODS_H
#define GW_ANALYSIS_PACE_SLOW_PERIODS_H

#include "analysis/pace/levels.h"
#include "analysis/pace/periods.h"

/* Adds them in order of their starts. */
void gw_find_slow_periods(const gw_spans *spans, const gw_levels *levels, gw_pace_history *history);

/* Whether some blocks are enough, and long enough, to be more than a hiccup. */
bool gw_blocks_last(const gw_spans *blocks, size_t first, size_t after);

static inline int64_t gw_lost_in(const gw_slow_period *slow)
{
    return gw_scale(gw_length(slow->during) + slow->unsure / 2, 1 - slow->usual / slow->pace);
}

#endif
