/* A run cut into periods by its pace. */
#ifndef GW_ANALYSIS_PACE_PERIODS_H
#define GW_ANALYSIS_PACE_PERIODS_H

#include "analysis/model/spans.h"
#include "analysis/policy.h"

/* A time in which the job was slower than before. It may have done other work. */
typedef struct {
    gw_stretch before, during; /* if there is a gap between them, it began somewhere in that */
    double usual, pace;        /* in each, without hiccups */
    int64_t unsure;            /* the gaps at both its ends, of which half is taken to be slow */
    int64_t lost;
    bool recovered;
    bool gradual;
    bool recurs; /* it is one of several that come at even distances */
} gw_slow_period;

/* A time with one pace, which includes its hiccups. */
typedef struct {
    gw_stretch time;
    double pace;
} gw_period;

typedef struct {
    GW_VEC(gw_period) periods; /* from the end of start-up on; none if there are too few spans */
    GW_VEC(gw_slow_period) slow;
    gw_spans blocks; /* in which the periods were found */
} gw_pace_history;

static inline bool gw_paces_are_alike(double a, double b)
{
    return fmax(a, b) < fmin(a, b) * gw_policy.pace_matters;
}

static inline int64_t gw_length(gw_stretch stretch)
{
    return stretch.end - stretch.start;
}

/* From the start of the first period to the end of the last. */
static inline int64_t gw_history_time(const gw_pace_history *history)
{
    const gw_period *all = history->periods.items;
    return history->periods.count ? all[history->periods.count - 1].time.end - all->time.start : 0;
}

#endif
