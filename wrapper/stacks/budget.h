/* Holds a kind of work to a fiftieth of the time, after a start in which it may take more: names
 * are costly when they are new, and a program may never run out of new ones. */
#ifndef GW_WRAPPER_STACKS_BUDGET_H
#define GW_WRAPPER_STACKS_BUDGET_H

#include <time.h>

#include "base/units.h"

#define GW_BUDGET_AT_ONCE GW_SECOND

enum {
    GW_BUDGET_PARTS = 50
};

/* Start one as {0}. */
typedef struct {
    int64_t paid_off; /* when the work so far will have been made up for */
} gw_budget;

/* The calling thread's CPU time. */
static inline int64_t gw_budget_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * GW_SECOND + time.tv_nsec;
}

static inline void gw_budget_spend(gw_budget *budget, int64_t now, int64_t cost)
{
    budget->paid_off = gw_max(budget->paid_off, now) + GW_BUDGET_PARTS * cost;
}

/* How long it is until more may be done. */
static inline int64_t gw_budget_wait(const gw_budget *budget, int64_t now)
{
    return gw_max(budget->paid_off - now - GW_BUDGET_PARTS * GW_BUDGET_AT_ONCE, 0);
}

#endif
