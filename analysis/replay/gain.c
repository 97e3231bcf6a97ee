/* A gain, with an interval from resampling blocks of steps. */
#include "analysis/baseline/chance.h"
#include "analysis/policy.h"
#include "analysis/replay/replay.h"

enum {
    RESAMPLES = 400,
    PARTS_PER_UNIT = 1000000, /* shares are sorted as whole numbers */
};

double gw_speedup_of(double saved_share)
{
    return fmin(1 / fmax(0, 1 - fmax(0, saved_share)), gw_policy.largest_speedup);
}

static int64_t count_main_steps(const gw_steps *steps, const gw_outcome *before,
                                const gw_outcome *after)
{
    gw_numbers saved = {0};
    for (size_t step = 1; step < steps->all.count; step++)
        if (steps->all.items[step].judged)
            gw_push(&saved, before->step_times[step] - after->step_times[step]);
    gw_sort_numbers(saved.items, saved.count);
    int64_t count = 0, rest = gw_scale(before->time - after->time, gw_policy.mostly);
    while (rest > 0 && count < (int64_t)saved.count)
        rest -= saved.items[saved.count - (size_t)++count];
    free(saved.items);
    return count;
}

gw_gain gw_measure_gain(const gw_steps *steps, const gw_outcome *before, const gw_outcome *after,
                        int64_t limit)
{
    int64_t times[GW_MOST_BLOCKS] = {0}, saved[GW_MOST_BLOCKS] = {0};
    size_t blocks = (size_t)gw_min(GW_MOST_BLOCKS, (int64_t)steps->judged_count), seen = 0;
    for (size_t step = 1; step < steps->all.count; step++) {
        if (!steps->all.items[step].judged)
            continue;
        size_t block = seen++ * blocks / steps->judged_count;
        times[block] += gw_step_time(steps, step);
        saved[block] += before->step_times[step] - after->step_times[step];
    }
    int64_t replayed = before->time - after->time;
    gw_gain gain = GW_UNKNOWN_GAIN;
    gain.time = gw_max(0, gw_min(replayed, gw_min(limit, steps->judged_time - 1)));
    gain.speedup = gw_speedup_of(gw_ratio(gain.time, steps->judged_time));
    gain.steps = count_main_steps(steps, before, after);
    if ((int64_t)blocks < gw_policy.fewest_steps)
        return gain;

    int64_t shares[RESAMPLES];
    for (size_t i = 0; i < RESAMPLES; i++) {
        int64_t time = 0, less = 0;
        for (size_t draw = 0; draw < blocks; draw++) {
            size_t block = gw_hash_mix(i, draw) % blocks;
            time += times[block];
            less += saved[block];
        }
        shares[i] = gw_scale(PARTS_PER_UNIT, fmax(0, fmin(1, gw_ratio(less, gw_max(1, time)))));
    }
    gw_sort_numbers(shares, RESAMPLES);
    double scale = gw_ratio(gain.time, gw_max(1, replayed)) / PARTS_PER_UNIT;
    double low = gw_speedup_of(
        scale * (double)gw_quantile(shares, RESAMPLES, (1 - gw_policy.confidence) / 2));
    double high = gw_speedup_of(
        scale * (double)gw_quantile(shares, RESAMPLES, (1 + gw_policy.confidence) / 2));
    double margin = (gain.speedup - 1) * gw_policy.model_error;
    gain.low = fmin(low, gain.speedup);
    if (gain.low < gw_policy.largest_speedup)
        gain.low = fmax(1, gain.low - margin);
    gain.high = fmin(fmax(high, gain.speedup) + margin, gw_policy.largest_speedup);
    return gain;
}
