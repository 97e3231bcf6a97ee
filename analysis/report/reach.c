#include "analysis/report/reach.h"

/* Distances are counted in groups that are exact up to this, and then this many to a doubling. */
enum {
    FINE = 16
};

static size_t group_of(int64_t distance)
{
    size_t doublings = 0;
    while (distance >> doublings >= FINE + FINE)
        doublings++;
    return doublings * FINE + (size_t)(distance >> doublings);
}

static int64_t least_of(size_t group)
{
    return group < FINE ? (int64_t)group : (int64_t)(FINE + group % FINE) << (group / FINE - 1);
}

int64_t gw_reach_needed(const gw_reach *reach, int64_t start, int64_t end)
{
    int64_t least = GW_REACH_ALL;
    GW_EACH (instant, &reach->instants)
        least = gw_min(least, gw_max((*instant - end + 1) / 2, start - *instant));
    return gw_max(0, least);
}

void gw_reach_count(gw_reach *reach, int64_t start, int64_t end)
{
    reach->counts[group_of(gw_reach_needed(reach, start, end))]++;
    reach->total++;
}

int64_t gw_reach_within(const gw_reach *reach, int64_t budget)
{
    for (size_t group = 0; group < GW_REACH_GROUPS; group++) {
        budget -= reach->counts[group];
        if (budget < 0)
            return least_of(group) - 1;
    }
    return GW_REACH_ALL;
}
