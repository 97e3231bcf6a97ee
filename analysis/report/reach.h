/* Spends a budget of events on those nearest to some instants. A reach of r keeps what overlaps the
 * time from 2r before an instant to r after it: causes come before a late arrival. */
#ifndef GW_ANALYSIS_REPORT_REACH_H
#define GW_ANALYSIS_REPORT_REACH_H

#include "analysis/statistics.h"
#include "analysis/stretches.h"

enum {
    GW_REACH_GROUPS = 1024
};

/* Beyond every stamp's distance. */
#define GW_REACH_ALL (INT64_C(1) << 60)

/* Start one as {0}, and free `instants.items`. */
typedef struct {
    gw_numbers instants;
    int64_t counts[GW_REACH_GROUPS], total;
} gw_reach;

/* The least reach that keeps the event. */
int64_t gw_reach_needed(const gw_reach *reach, int64_t start, int64_t end);

void gw_reach_count(gw_reach *reach, int64_t start, int64_t end);

/* Nearly the widest reach that keeps at most `budget` of the counted events; -1 if 0 keeps more. */
int64_t gw_reach_within(const gw_reach *reach, int64_t budget);

static inline gw_stretch gw_reach_window(int64_t instant, int64_t reach)
{
    return (gw_stretch){instant - 2 * reach, instant + reach};
}

#endif
