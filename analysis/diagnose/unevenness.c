/* What all the ranks' excess together costs, step by step, and the steps that stand out. */
#include "analysis/diagnose/detectors.h"

static void find_latest_rank(const gw_evidence *e, gw_diagnosis *d, size_t step)
{
    gw_step_cost *cost = &d->steps[step];
    const gw_numbers *its_group = NULL;
    GW_EACH (group, &d->culprits.groups->all) {
        int64_t usual = gw_usual_own_time(e, group, d->culprits.is_culprit, step, NULL);
        GW_EACH (rank, group) {
            int64_t late = gw_max(0, gw_own_in_step(e->ledger, *rank, step) - usual);
            d->ranks[*rank].excess += late;
            if (late > cost->most_late) {
                cost->most_late = late;
                cost->latest_rank = (int32_t)*rank;
                its_group = group;
            }
        }
    }
    if (!its_group || !cost->slow)
        return;
    gw_own_time usual;
    gw_usual_own_time(e, its_group, d->culprits.is_culprit, step, &usual);
    const int64_t *own = e->ledger->ranks[cost->latest_rank].in_step[step].on;
    for (gw_resource r = 0; r < GW_RESOURCE_COUNT; r++)
        if (own[r] - usual.on[r] > own[cost->resource] - usual.on[cost->resource])
            cost->resource = r;
}

static int compare_lateness(const void *left, const void *right, void *context)
{
    const gw_step_cost *costs = context;
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    int order = gw_compare(costs[b].most_late, costs[a].most_late);
    return order ? order : gw_compare(a, b);
}

/* A hiccup is a slow step whose latest rank is far later than most steps' is. */
static void find_hiccups(const gw_evidence *e, gw_diagnosis *d)
{
    gw_numbers lateness = {0};
    for (size_t step = 1; step < e->steps->all.count; step++)
        if (e->steps->all.items[step].judged)
            gw_push(&lateness, d->steps[step].most_late);
    int64_t limit = gw_scale(gw_median(lateness.items, lateness.count), gw_policy.spike);
    free(lateness.items);
    for (size_t step = 1; step < e->steps->all.count; step++)
        if (d->steps[step].slow && d->steps[step].most_late > limit &&
            d->steps[step].most_late > e->steps->judged_time / GW_FINEST_HICCUP)
            gw_push(&d->hiccups, (int64_t)step);
    if (d->hiccups.count)
        qsort_r(d->hiccups.items, d->hiccups.count, sizeof(int64_t), compare_lateness, d->steps);
    d->hiccups.count = (size_t)gw_min((int64_t)d->hiccups.count, GW_HICCUPS_LISTED);
}

void gw_measure_unevenness(const gw_evidence *e, gw_diagnosis *d)
{
    d->excess = gw_find_excess(e->model, e->steps, d->culprits.groups, d->culprits.is_culprit,
                               GW_EXCESS_OF_ALL);
    d->even = gw_replay(e->schedule,
                        &(gw_scenario){d->excess.removed, .not_stalled = d->culprits.is_culprit});
    d->even_gain = gw_measure_gain(e->steps, &d->observed, &d->even, INT64_MAX);
    for (size_t step = 1; step < e->steps->all.count; step++) {
        if (!e->steps->all.items[step].judged)
            continue;
        gw_step_cost *cost = &d->steps[step];
        int64_t time = gw_step_time(e->steps, step);
        cost->even_time = gw_max(0, time - d->observed.step_times[step] + d->even.step_times[step]);
        cost->slow = gw_ratio(time, gw_max(1, cost->even_time)) >= gw_policy.balance_matters;
        d->slow_steps += cost->slow;
        find_latest_rank(e, d, step);
    }
    find_hiccups(e, d);
}
