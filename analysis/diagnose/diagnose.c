/* Runs the detectors, and chooses the verdict. */
#include "analysis/diagnose/detectors.h"

/* What stands in the way of any figure. */
static gw_doubt find_obstacle(const gw_evidence *e)
{
    const gw_steps *steps = e->steps;
    bool disturbed = false;
    GW_EACH (step, &steps->all)
        disturbed |= step->disturbed;
    if (!e->model->aligned)
        return GW_DOUBT_CLOCKS;
    if (e->model->tasks.count == 0)
        return GW_DOUBT_NO_EVENTS;
    if (steps->judged_count == 0 && disturbed)
        return GW_DOUBT_DISTURBED;
    if (!gw_segment_is_whole(e->model->segment) && steps->judged_time > 0)
        return GW_NO_DOUBT;
    bool may_be_startup = (steps->judged_count < 2 || steps->source == GW_STEPS_NONE) &&
                          e->model->ranks.items->origin == GW_NULL;
    if (steps->judged_time <
        (may_be_startup ? gw_policy.shortest_single_step : gw_policy.shortest_run))
        return GW_DOUBT_TOO_SHORT;
    return GW_NO_DOUBT;
}

static bool has_matches(const gw_model *model)
{
    GW_EACH (interval, &model->intervals)
        if (interval->matched && (!gw_rank_has_gpu(&model->ranks.items[interval->rank]) ||
                                  gw_interval_is_traffic(model, interval)))
            return true;
    return false;
}

/* The time after start-up, without what a pause disturbed. */
static int64_t recorded_time(const gw_steps *steps)
{
    int64_t end = gw_max(steps->last_activity, steps->judged.items[steps->judged.count - 1].end);
    int64_t all = end - steps->judged.items->start;
    for (size_t step = 1; step < steps->all.count; step++)
        if (steps->all.items[step].disturbed &&
            steps->all.items[step].end > steps->judged.items->start)
            all -= gw_step_time(steps, step);
    return all;
}

/* What could hide a larger gain than this one. */
static gw_doubt find_blind_spot(const gw_evidence *e, const gw_finding *best)
{
    const gw_rank_ledger *mean = &e->ledger->mean;
    int64_t unseen = mean->accounts[GW_NOT_UNDERSTOOD];
    if (e->model->ranks.count > 1 && !has_matches(e->model))
        return GW_DOUBT_NO_MATCHES;
    if (gw_ratio(unseen, e->steps->judged_time) < gw_policy.not_understood ||
        (best && best->gain.time >= unseen))
        return GW_NO_DOUBT;
    int64_t held = unseen - mean->unmatched - mean->unknown_mpi;
    return mean->unmatched >= gw_max(held, mean->unknown_mpi) ? GW_DOUBT_UNMATCHED
           : mean->unknown_mpi >= held                        ? GW_DOUBT_UNKNOWN_MPI
                                                              : GW_DOUBT_HELD_QUEUES;
}

/* `balanced` is a claim, and these speak against it. */
static gw_doubt doubt_balance(const gw_evidence *e, const gw_diagnosis *d, int64_t recorded)
{
    if (d->doubt != GW_NO_DOUBT)
        return d->doubt;
    if (e->model->ranks.count == 1 &&
        (e->model->size > 1 || !gw_rank_has_gpu(e->model->ranks.items)))
        return GW_DOUBT_ONE_OF_MANY;
    if (gw_ratio(e->steps->judged_time, recorded) < gw_policy.most_of_the_run)
        return GW_DOUBT_LITTLE_JUDGED;
    if (gw_pace_between_replays(e->steps->unjudged) > gw_policy.balance_matters)
        return GW_DOUBT_BETWEEN_REPLAYS;
    bool fills_and_drains = false;
    GW_EACH (finding, &d->findings) {
        if (finding->kind == GW_FOUND_KERNEL_GAPS)
            return GW_DOUBT_KERNEL_GAPS;
        fills_and_drains |= finding->kind == GW_FOUND_STRUCTURAL && e->peers->has_pipeline;
    }
    double waiting = gw_ratio(e->ledger->mean.accounts[GW_LATE_PEER], e->steps->judged_time);
    return waiting >= gw_policy.unexplained_wait && !fills_and_drains ? GW_DOUBT_UNEXPLAINED_WAIT
                                                                      : GW_NO_DOUBT;
}

/* A link can be mended, and no transfer is free. So the link is the verdict, unless it is a small
 * part of what transfers cost. */
static bool link_explains(const gw_diagnosis *d, const gw_finding *transfer)
{
    GW_EACH (link, &d->findings)
        if (link->kind == GW_FOUND_SLOW_LINK && link->gain.speedup >= gw_policy.balance_matters)
            return link->gain.speedup >= gw_policy.overhead_matters ||
                   2 * link->gain.time >= transfer->gain.time;
    return false;
}

/* The verdict that a finding is large enough for, or GW_VERDICT_UNKNOWN. */
static gw_verdict verdict_for(const gw_evidence *e, const gw_diagnosis *d,
                              const gw_finding *finding)
{
    double speedup = finding->gain.speedup;
    /* A gain that one or two steps hold may not come again, and must then be twice as large. */
    bool large = speedup >= (finding->gain.steps < gw_policy.fewest_steps &&
                                     gw_lies_in_few_steps(e->steps, finding->gain)
                                 ? 2 * gw_policy.overhead_matters - 1
                                 : gw_policy.overhead_matters);
    switch (finding->kind) {
    case GW_FOUND_STRAGGLER:
        return GW_VERDICT_STRAGGLER;
    case GW_FOUND_ROTATING:
        return large || (speedup >= gw_policy.balance_matters &&
                         d->slow_steps * 2 >= e->steps->judged_count)
                   ? GW_VERDICT_ROTATING
                   : GW_VERDICT_UNKNOWN;
    case GW_FOUND_HOST:
        return large ? GW_VERDICT_HOST : GW_VERDICT_UNKNOWN;
    case GW_FOUND_TRANSFER:
        return large && !link_explains(d, finding) ? GW_VERDICT_TRANSFER : GW_VERDICT_UNKNOWN;
    case GW_FOUND_SLOW_LINK:
        return speedup >= gw_policy.balance_matters ? GW_VERDICT_TRANSFER : GW_VERDICT_UNKNOWN;
    case GW_FOUND_IO:
        return large ? GW_VERDICT_IO : GW_VERDICT_UNKNOWN;
    case GW_FOUND_STRUCTURAL:
        return large ? GW_VERDICT_STRUCTURAL : GW_VERDICT_UNKNOWN;
    default:
        return GW_VERDICT_UNKNOWN;
    }
}

static int compare_gains(const void *left, const void *right)
{
    const gw_finding *a = left, *b = right;
    return a->gain.time != b->gain.time ? gw_compare(b->gain.time, a->gain.time)
                                        : gw_compare(a->kind, b->kind);
}

/* The largest gain wins, but only the hosts or a slow link can outweigh a straggler. */
void gw_decide(const gw_evidence *e, gw_diagnosis *d, int64_t recorded)
{
    d->judged_share =
        gw_ratio(e->steps->judged_time, recorded + e->ledger->mean.accounts[GW_NOT_RECORDED]);
    gw_sort(d->findings.items, d->findings.count, sizeof(gw_finding), compare_gains);
    bool has_straggler = false;
    GW_EACH (finding, &d->findings)
        has_straggler |= finding->kind == GW_FOUND_STRAGGLER;
    GW_EACH (finding, &d->findings) {
        gw_verdict verdict = verdict_for(e, d, finding);
        if (!d->lead && verdict != GW_VERDICT_UNKNOWN &&
            (!has_straggler || verdict == GW_VERDICT_STRAGGLER || verdict == GW_VERDICT_HOST ||
             finding->kind == GW_FOUND_SLOW_LINK)) {
            d->lead = finding;
            d->verdict = verdict;
        }
        if (finding->kind == GW_FOUND_STRAGGLER || finding->kind == GW_FOUND_ROTATING)
            d->speedups[GW_LATE_PEER] = finding->gain.speedup;
    }
    gw_doubt doubt = d->verdict == GW_VERDICT_STRAGGLER ? GW_NO_DOUBT : find_blind_spot(e, d->lead);
    if (d->lead &&
        gw_only_traced_replays_gain(e->steps->unjudged,
                                    gw_ratio(d->lead->gain.time, (int64_t)e->steps->judged_count)))
        doubt = GW_DOUBT_ONLY_WHEN_TRACED;
    d->doubt = doubt != GW_NO_DOUBT || d->lead ? doubt : doubt_balance(e, d, recorded);
    if (d->doubt != GW_NO_DOUBT) {
        d->lead = NULL;
        d->verdict = GW_VERDICT_UNKNOWN;
    } else if (!d->lead) {
        d->verdict = GW_VERDICT_BALANCED;
    }
}

static gw_status detect(const gw_evidence *e, gw_diagnosis *d)
{
    static void (*const detectors[])(const gw_evidence *, gw_diagnosis *) = {
        gw_detect_transfer_bound,     gw_detect_structural_waits,  gw_detect_late_ending,
        gw_detect_small_collectives,  gw_detect_falling_bandwidth, gw_detect_missing_overlap,
        gw_detect_slow_communicators, gw_detect_slow_pairs,        gw_detect_io_bound,
        gw_detect_slow_links,         gw_detect_faulty_ports,      gw_detect_odd_settings};
    d->observed = gw_replay(e->schedule, &(gw_scenario){0});
    if (gw_detect_stragglers(e, d) != GW_OK)
        return GW_FAILED;
    gw_measure_unevenness(e, d);
    if (gw_detect_rotation(e, d) != GW_OK)
        return GW_FAILED;
    for (size_t i = 0; i < GW_COUNT_OF(detectors); i++)
        detectors[i](e, d);
    return gw_detect_copy_bound(e, d) == GW_OK ? gw_detect_host_bound(e, d) : GW_FAILED;
}

void gw_begin_diagnosis(const gw_evidence *e, gw_diagnosis *d, gw_doubt obstacle)
{
    *d = (gw_diagnosis){.doubt = obstacle,
                        .judged = obstacle == GW_NO_DOUBT,
                        .judged_time = e->steps->judged_time,
                        .steps = gw_allocate(e->steps->all.count, sizeof *d->steps),
                        .ranks = gw_allocate(e->model->ranks.count, sizeof *d->ranks),
                        .judged_share = NAN};
    for (size_t step = 0; step < e->steps->all.count; step++)
        d->steps[step].latest_rank = GW_NONE;
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        d->speedups[account] = NAN;
}

gw_status gw_diagnose(const gw_evidence *e, gw_diagnosis *d)
{
    gw_begin_diagnosis(e, d, find_obstacle(e));
    if (d->judged) {
        if (detect(e, d) != GW_OK)
            return GW_FAILED;
        gw_decide(e, d, recorded_time(e->steps));
    } else if (d->doubt == GW_DOUBT_TOO_SHORT && e->model->ranks.count == 1 && e->model->size > 1) {
        d->doubt = GW_DOUBT_ONE_OF_MANY;
    } else if (d->doubt == GW_DOUBT_TOO_SHORT && e->model->ranks.count > 1 &&
               !has_matches(e->model)) {
        d->doubt = GW_DOUBT_NO_MATCHES;
    }
    gw_share_blame(e, d, gw_sum_waits(e));
    return GW_OK;
}

void gw_diagnosis_free(gw_diagnosis *d)
{
    gw_culprits_free(&d->culprits);
    gw_culprits_free(&d->next_culprits);
    gw_excess_free(&d->excess);
    free(d->findings.items);
    free(d->unlisted.items);
    free(d->port_effects.items);
    free(d->observed.step_times);
    free(d->even.step_times);
    free(d->steps);
    free(d->ranks);
    free(d->hiccups.items);
}
