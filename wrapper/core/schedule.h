/* The windows of --sample. Ranks agree on them without a message, because they are a function of
 * how many collectives the job-wide communicator has begun.
 *
 * Nobody knows how many collectives make a step. So each window is half as long again as the last,
 * and soon holds several steps of any length. A process that is alone, or whose job-wide
 * collectives have dried up, counts ticks of its clock instead. */
#ifndef GW_WRAPPER_CORE_SCHEDULE_H
#define GW_WRAPPER_CORE_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

/* Start one as {0}. */
typedef struct {
    int64_t collectives, since; /* the count as last seen, and the age at which it was new */
} gw_sample_schedule;

/* It holds until the count of collectives or the age is reached. Either may be INT64_MAX. */
typedef struct {
    bool on;
    int64_t until_collectives, until_age;
} gw_phase;

/* `share` is above 0 and at most 1. `age` is the time since the wake. */
gw_phase gw_schedule_phase(gw_sample_schedule *schedule, double share, bool alone,
                           int64_t collectives, int64_t age);

/* For --watch: a count of collectives that will be reached within twice `reach`. Ranks differ a
 * little in their ages and counts, but seldom in this, since it is a round number. */
int64_t gw_schedule_round_count(int64_t collectives, int64_t age, int64_t reach);

#endif
