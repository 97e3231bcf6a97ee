/* --fail-if on a running job. A false alarm ends someone's job, so a condition must have held for
 * most of a given time, and in two stretches that do not overlap. Pure. */
#ifndef GW_ANALYSIS_FOLLOW_ALARM_H
#define GW_ANALYSIS_FOLLOW_ALARM_H

#include "analysis/report/conditions.h"
#include "analysis/stretches.h"

/* For how long something has held. Time in which it does not hold counts against it. */
typedef struct {
    int64_t held;
    int64_t since, until; /* the ends of the first stretch in which it held, and of the last seen */
    bool holds, is_open;
} gw_streak;

/* Start one with its first two members. */
typedef struct {
    gw_conditions conditions;
    int64_t hold;
    GW_VEC(gw_streak) streaks; /* for each condition */
    GW_VEC(gw_streak) blame;   /* by rank */
} gw_alarm;

/* What was seen of the job in some time. */
typedef struct {
    const gw_results *results;
    gw_stretch time;
    bool shows_pace, shows_rest; /* which of the figures it has */
    bool is_over;                /* what the results show has since passed */
} gw_observed;

/* The condition that has now held for long enough, or NULL. */
const gw_condition *gw_alarm_observe(gw_alarm *alarm, const gw_observed *seen);

/* Those of the verdict's ranks that have been named for long enough; to free, or NULL. */
char *gw_alarm_culprits(const gw_alarm *alarm, const gw_results *results);

/* Forgets all that was observed, and frees it. */
void gw_alarm_clear(gw_alarm *alarm);

#endif
