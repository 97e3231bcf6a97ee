#include "analysis/follow/tempo.h"

#include <string.h>

#include "analysis/policy.h"
#include "analysis/statistics.h"

enum {
    FINE = 1000, /* an event may take only nanoseconds */
};

double gw_tempo_ratio(gw_tempo now, gw_tempo before)
{
    double step = now.step / before.step, event = now.event / before.event;
    if (isnan(step) || isnan(event))
        return isnan(step) ? event : step;
    return step > 1 && event > 1   ? fmin(step, event)
           : step < 1 && event < 1 ? fmax(step, event)
                                   : 1;
}

static double median_of(const gw_past *past, bool of_steps)
{
    int64_t values[GW_PAST_TEMPOS], count = 0;
    for (size_t i = 0; i < past->count; i++) {
        double value = of_steps ? past->tempos[i].step : past->tempos[i].event;
        if (!isnan(value))
            values[count++] = gw_scale(FINE, value);
    }
    return count < gw_policy.fewest_steps ? NAN : gw_ratio(gw_median(values, (size_t)count), FINE);
}

gw_tempo gw_past_usual(const gw_past *past)
{
    return (gw_tempo){median_of(past, true), median_of(past, false)};
}

void gw_past_add(gw_past *past, gw_stretch time, gw_tempo tempo)
{
    if ((past->count && time.start < past->until) ||
        gw_tempo_ratio(tempo, gw_past_usual(past)) >= gw_policy.pace_change)
        return;
    past->until = time.end;
    if (past->offered++ % (INT64_C(1) << past->thinnings))
        return;
    past->tempos[past->count++] = tempo;
    if (past->count < GW_PAST_TEMPOS)
        return;
    past->count /= 2;
    past->thinnings++;
    for (size_t i = 0; i < past->count; i++)
        past->tempos[i] = past->tempos[2 * i];
}

bool gw_count_calls(gw_call_counts *counts, gw_call_count count, int64_t length, gw_stretch *time,
                    double *call)
{
    const gw_call_count *last = counts->count ? &counts->items[counts->count - 1] : NULL;
    if (last && count.calls == last->calls)
        return false;
    if (last && (count.calls < last->calls || count.time <= last->time))
        counts->count = 0;
    gw_push(counts, count);
    size_t fewest = (size_t)gw_policy.fewest_followed + 1, first = 0;
    gw_call_count *all = counts->items;
    while (counts->count - first > fewest && all[first + 1].time <= count.time - length)
        first++;
    memmove(all, all + first, (counts->count -= first) * sizeof *all);
    if (counts->count < fewest || all->time > count.time - length)
        return false;

    *time = (gw_stretch){all->time, count.time};
    int64_t elapsed = count.time - all->time, pause = 0, calls_in_pause = 0;
    for (size_t i = 1; i < counts->count; i++)
        if (all[i].time - all[i - 1].time > gw_max(pause, elapsed / 2)) {
            pause = all[i].time - all[i - 1].time;
            calls_in_pause = all[i].calls - all[i - 1].calls;
        }
    *call = gw_ratio(elapsed - pause, count.calls - all->calls - calls_in_pause);
    return true;
}
