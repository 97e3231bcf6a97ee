/* Waits that remain with every rank as quick as its peers: between unequal roles, and in a
 * pipeline's fill and drain. */
#include "analysis/diagnose/detectors.h"

static int64_t mean_own_time(const gw_evidence *e, const gw_numbers *ranks)
{
    int64_t sum = 0;
    GW_EACH (rank, ranks)
        sum += e->ledger->ranks[*rank].own / (int64_t)ranks->count;
    return sum;
}

/* Rebalancing moves work, or ranks, from role to role until all have the mean. */
static void detect_unequal_roles(const gw_evidence *e, const gw_diagnosis *d, gw_finding *finding)
{
    const gw_numbers *busiest = e->peers->roles.all.items;
    GW_EACH_IN (role, e->peers->roles.all, 0, e->peers->roles.all.count)
        busiest = mean_own_time(e, role) > mean_own_time(e, busiest) ? role : busiest;
    int64_t mean = mean_own_time(e, e->peers->everyone.all.items);
    bool *nobody = gw_allocate(e->model->ranks.count, sizeof *nobody);
    gw_excess excess =
        gw_find_excess(e->model, e->steps, &e->peers->everyone, nobody, GW_EXCESS_OF_CULPRITS);
    gw_outcome shared = gw_replay(e->schedule, &(gw_scenario){.cuts = excess.shared});
    gw_gain gain =
        gw_measure_gain(e->steps, d->culprits.ranks.count ? &d->culprits.fixed : &d->observed,
                        &shared, mean_own_time(e, busiest) - mean);
    if (gain.time * 2 >= finding->gain.time) {
        finding->gain = gain;
        finding->structural.role = busiest;
        finding->structural.load = gw_ratio(mean_own_time(e, busiest), mean);
    }
    free(shared.step_times);
    gw_excess_free(&excess);
    free(nobody);
}

void gw_detect_structural_waits(const gw_evidence *e, gw_diagnosis *d)
{
    if (d->even.wait == 0)
        return;
    gw_finding finding = {GW_FOUND_STRUCTURAL,
                          gw_remaining_gain(e, d, (gw_scenario){.no_waits = true}),
                          .worst = d->even.longest_wait, .operation = gw_main_operation(e, true),
                          .least = gw_policy.balance_matters};
    if (e->peers->roles.all.count > 1)
        detect_unequal_roles(e, d, &finding);
    d->speedups[GW_STRUCTURAL] = finding.gain.speedup;
    gw_add_finding(d, finding);
}

const gw_interval *gw_wait_after_steps(const gw_evidence *e)
{
    const gw_interval *longest = NULL;
    if (!gw_segment_is_last(e->model->segment))
        return NULL;
    GW_EACH (interval, &e->model->intervals)
        if (e->steps->closings[interval->rank] && interval->selected &&
            gw_step_of(e->steps, interval) == e->steps->all.count &&
            (!longest || interval->wait > longest->wait))
            longest = interval;
    return longest;
}

bool gw_ending_is_late(int64_t wait, int64_t judged_time)
{
    return gw_ratio(wait, judged_time) >= gw_policy.overhead_matters - 1;
}

void gw_detect_late_ending(const gw_evidence *e, gw_diagnosis *d)
{
    const gw_interval *longest = gw_wait_after_steps(e);
    if (longest && gw_ending_is_late(longest->wait, e->steps->judged_time))
        gw_add_finding(d, (gw_finding){GW_FOUND_AFTER_STEPS, GW_UNKNOWN_GAIN, longest,
                                       .operation = &e->model->parts.items[longest->blocker]});
}
