#include "wrapper/core/schedule.h"

#include "base/number.h"
#include "wrapper/core/threads.h"

#define TICK (10 * GW_MILLISECOND)
#define DRIED_UP (30 * GW_SECOND)
#define LONGEST_CYCLE 1e11 /* ticks of it fit an int64_t */

enum {
    FIRST_WINDOW = 32,
    LONGEST_WINDOW = 16384,
};

typedef struct {
    bool on;
    int64_t end;
} stretch;

/* The window or pause at a position, counted from 0. A cycle is a window and the pause after it. */
static stretch stretch_at(double share, int64_t position)
{
    int64_t start = 0;
    for (int64_t length = FIRST_WINDOW;; length = gw_min(length + length / 2, LONGEST_WINDOW)) {
        double exact = (double)length / share;
        int64_t cycle = (int64_t)((exact < LONGEST_CYCLE ? exact : LONGEST_CYCLE) + 0.5);
        if (length == LONGEST_WINDOW)
            start += (position - start) / cycle * cycle;
        if (position < start + length)
            return (stretch){true, start + length};
        start += cycle;
        if (position < start)
            return (stretch){false, start};
    }
}

gw_phase gw_schedule_phase(gw_sample_schedule *schedule, double share, bool alone,
                           int64_t collectives, int64_t age)
{
    stretch timed = stretch_at(share, age / TICK);
    if (alone)
        return (gw_phase){timed.on, INT64_MAX, timed.end * TICK};

    if (collectives != schedule->collectives)
        *schedule = (gw_sample_schedule){collectives, age};
    stretch counted = stretch_at(share, gw_max(collectives - 1, 0));
    if (age - schedule->since < DRIED_UP)
        return (gw_phase){counted.on, counted.end + 1, schedule->since + DRIED_UP};
    /* A long stall within a window is what the user is looking for, except in start-up. */
    bool stays_on = counted.on && collectives > FIRST_WINDOW;
    return (gw_phase){stays_on || timed.on, collectives + 1, timed.end * TICK};
}

int64_t gw_schedule_round_count(int64_t collectives, int64_t age, int64_t reach)
{
    int64_t round = 1;
    while ((double)round * (double)age < (double)collectives * (double)reach)
        round *= 2;
    return (collectives / round + 1) * round;
}
