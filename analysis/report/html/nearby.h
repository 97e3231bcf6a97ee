/* Finds how far from some instants the page can show events, reading only rows near those. */
#ifndef GW_ANALYSIS_REPORT_HTML_NEARBY_H
#define GW_ANALYSIS_REPORT_HTML_NEARBY_H

#include "analysis/load/input.h"
#include "analysis/report/reach.h"

/* The events of a set of ranks. Start it with `around.instants` and a `limit` of GW_REACH_ALL. */
typedef struct {
    gw_reach around;
    int64_t limit; /* the reach up to which all are counted */
} gw_nearby;

/* A rank's events that start in the selected time. */
gw_status gw_count_events(const gw_input *input, size_t rank, int64_t *count);

/* Counts up to `most` of a rank's events of each kind, on either side of each instant. */
gw_status gw_nearby_add_rank(gw_nearby *nearby, const gw_input *input, size_t rank, int64_t most);

/* Nearly the widest reach that keeps at most `budget` events, or -1. */
static inline int64_t gw_nearby_reach(const gw_nearby *nearby, int64_t budget)
{
    return gw_min(nearby->limit, gw_reach_within(&nearby->around, budget));
}

#endif
