/* Ranks that take turns at being late, by pauses or by plain jitter. */
#include "analysis/baseline/chance.h"
#include "analysis/diagnose/detectors.h"

/* Who is the latest in the slow steps, and on what. */
typedef struct {
    int64_t all, most_by_one_rank, by_resource[GW_RESOURCE_COUNT];
    int32_t latest;    /* that rank */
    int64_t in_events; /* where that rank is far later than it usually is */
} turns;

/* A rank's usual distance from its peers, whether ahead or behind. */
static int64_t *find_usual_distances(const gw_evidence *e, const gw_diagnosis *d)
{
    const gw_steps *steps = e->steps;
    int64_t *distances = gw_allocate(e->model->ranks.count, sizeof *distances);
    int64_t *usual = gw_allocate(steps->all.count, sizeof *usual);
    int64_t *values = gw_allocate(steps->all.count, sizeof *values);
    GW_EACH (group, &d->culprits.groups->all) {
        for (size_t step = 1; step < steps->all.count; step++)
            if (steps->all.items[step].judged)
                usual[step] = gw_usual_own_time(e, group, d->culprits.is_culprit, step, NULL);
        GW_EACH (rank, group) {
            size_t count = 0;
            for (size_t step = 1; step < steps->all.count; step++)
                if (steps->all.items[step].judged)
                    values[count++] = llabs(gw_own_in_step(e->ledger, *rank, step) - usual[step]);
            distances[*rank] = gw_median(values, count);
        }
    }
    free(values);
    free(usual);
    return distances;
}

static turns count_turns(const gw_evidence *e, const gw_diagnosis *d)
{
    turns t = {0};
    gw_map by_rank = {0};
    int64_t *distances = find_usual_distances(e, d);
    for (const gw_step_cost *cost = d->steps; cost < d->steps + e->steps->all.count; cost++) {
        if (!cost->slow || cost->latest_rank == GW_NONE)
            continue;
        t.all += cost->most_late;
        t.by_resource[cost->resource] += cost->most_late;
        int64_t own = gw_add_to_sum(&by_rank, (uint64_t)cost->latest_rank, cost->most_late);
        t.latest = own > t.most_by_one_rank ? cost->latest_rank : t.latest;
        t.most_by_one_rank = gw_max(t.most_by_one_rank, own);
        /* The latest of many is a few deviations out even by jitter, so events lie twice as far. */
        if (cost->most_late > gw_scale(distances[cost->latest_rank], 2 * gw_policy.spike))
            t.in_events += cost->most_late;
    }
    free(distances);
    gw_map_free(&by_rank);
    return t;
}

/* In more slow steps than chance would give it. In a segment it may only have its turn. */
static bool is_mostly_latest(const gw_evidence *e, const gw_diagnosis *d, int32_t rank)
{
    int64_t count = 0;
    for (size_t step = 0; step < e->steps->all.count; step++)
        count += d->steps[step].slow && d->steps[step].latest_rank == rank;
    return gw_segment_is_whole(e->model->segment) && count >= gw_policy.fewest_meetings &&
           gw_ratio(count, (int64_t)d->slow_steps) >= gw_policy.mostly;
}

/* Whether the ranks are mostly off their cores while they are late. */
static bool pauses_are_idle(const gw_evidence *e, int64_t lateness)
{
    int64_t idle = 0;
    GW_EACH (rank, &e->model->ranks) {
        gw_counters grown = gw_counters_during(rank, &e->steps->judged);
        idle += gw_max(0, grown.of[GW_COUNTER_ELAPSED] - grown.of[GW_COUNTER_CPU]);
    }
    return idle * 2 >= lateness;
}

gw_status gw_detect_rotation(const gw_evidence *e, gw_diagnosis *d)
{
    int64_t most, mean;
    gw_wait_limits(e, d->culprits.groups, &most, &mean);
    gw_finding finding = {GW_FOUND_ROTATING, .worst = d->observed.longest_wait,
                          .operation = gw_main_operation(e, true)};
    bool has_straggler = d->findings.count && d->findings.items->kind == GW_FOUND_STRAGGLER;
    if (has_straggler || d->even_gain.speedup < gw_policy.worth_listing)
        return GW_OK;
    turns t = count_turns(e, d);
    if (t.all == 0)
        return GW_OK;
    if (gw_ratio(t.most_by_one_rank, t.all) >= gw_policy.mostly &&
        d->slow_steps * 2 >= e->steps->judged_count) {
        /* One rank is late throughout, and yet it was not named. */
        double cost = gw_ratio(gw_min(most, d->even_gain.time), e->steps->judged_time);
        if (d->culprits.ranks.count == 0 && cost >= 1 - 1 / gw_policy.balance_matters &&
            e->steps->judged_count < GW_MOST_BLOCKS / 2)
            d->doubt = GW_DOUBT_FEW_STEPS;
        return GW_OK;
    }
    for (gw_resource r = 0; r < GW_RESOURCE_COUNT; r++)
        if (t.by_resource[r] > t.by_resource[finding.rotating.resource])
            finding.rotating.resource = r;
    finding.rotating.pauses = t.in_events * 2 > t.all;
    finding.rotating.time = t.all / (int64_t)d->slow_steps;
    bool has_gpu = gw_rank_has_gpu(&e->model->ranks.items[*d->culprits.groups->all.items->items]);
    if (gw_locate_turns(e, d, finding.rotating.resource, &finding.where) != GW_OK)
        return GW_FAILED;
    /* A few pauses could fall on one rank by chance, unless its peers do not run their line. */
    bool alone = gw_ratio(t.most_by_one_rank, t.all) >= gw_policy.nearly_always &&
                 (finding.where.only_here || is_mostly_latest(e, d, t.latest));
    finding.rotating.rank = alone ? t.latest : GW_NONE;
    finding.rotating.pauses |= gw_is_overhead(&finding.where);
    finding.rotating.remedy = !finding.rotating.pauses                  ? GW_SHARE
                              : gw_is_overhead(&finding.where)          ? GW_REMOVE
                              : finding.rotating.resource != GW_ON_HOST ? GW_EITHER
                              : has_gpu || pauses_are_idle(e, t.all)    ? GW_REMOVE
                                                                        : GW_EITHER;
    finding.rotating.if_removed = d->even_gain;
    finding.rotating.if_shared =
        gw_gain_of(e, d, &(gw_scenario){d->excess.shared, .saved = d->excess.bytes_saved},
                   gw_min(mean, finding.rotating.if_removed.time));
    finding.gain = finding.rotating.remedy == GW_REMOVE ? finding.rotating.if_removed
                                                        : finding.rotating.if_shared;
    gw_add_finding(d, finding);
    return GW_OK;
}
