/* All ranks wait for their hosts: for input, for launches, after synchronising, or for a core. */
#include "analysis/diagnose/detectors.h"

enum {
    EXPLAINED = 64, /* ranks at most */
    ENOUGH_SAMPLES = 300
};

static const gw_task *longest_host_time(const gw_evidence *e)
{
    const gw_task *longest = NULL;
    GW_EACH (task, &e->model->tasks)
        if (gw_task_is_judged(e->steps, task - e->model->tasks.items) &&
            (!longest || gw_task_host_time(task) > gw_task_host_time(longest)))
            longest = task;
    return longest;
}

/* Losing cores is what makes such ranks uneven, so only the culprits' excess is cut first. */
static gw_gain gain_of_cores(const gw_evidence *e, const gw_diagnosis *d)
{
    size_t count = e->model->ranks.count;
    double *starved = gw_allocate(count, sizeof *starved);
    bool *all = gw_allocate(count, sizeof *all);
    gw_numbers lost = {0};
    for (size_t rank = 0; rank < count; rank++) {
        starved[rank] = e->ledger->ranks[rank].starved;
        all[rank] = true;
        gw_push(&lost, e->ledger->ranks[rank].accounts[GW_HOST_NO_CORE]);
    }
    gw_gain gain = {.speedup = 1};
    if (gw_select(lost.items, count, (count - 1) / 2) > 0) {
        gw_scenario fed = {.not_stalled = all, .starved = starved};
        gw_outcome after = gw_replay(e->schedule, &fed);
        gain =
            gw_measure_gain(e->steps, d->culprits.ranks.count ? &d->culprits.fixed : &d->observed,
                            &after, INT64_MAX);
        free(after.step_times);
    }
    free(lost.items);
    free(all);
    free(starved);
    return gain;
}

/* The ledger's largest reason, in the median rank: one rank's slow loader is not everyone's. */
static gw_account main_reason(const gw_evidence *e)
{
    gw_account best = GW_HOST_WORK;
    int64_t most = 0;
    for (gw_account account = GW_HOST_WORK; account <= GW_HOST_SYNC; account++) {
        gw_numbers times = {0};
        for (size_t rank = 0; rank < e->ledger->count; rank++)
            if (gw_rank_has_gpu(&e->model->ranks.items[rank]))
                gw_push(&times, e->ledger->ranks[rank].accounts[account]);
        int64_t time = times.count ? gw_select(times.items, times.count, (times.count - 1) / 2) : 0;
        best = time > most ? account : best;
        most = gw_max(most, time);
        free(times.items);
    }
    bool matters = gw_ratio(most, e->steps->judged_time) >= gw_policy.worth_listing - 1;
    return matters ? best : GW_ACCOUNT_COUNT;
}

/* Several ranks give more samples. The first one's ranges name the pauses. */
static gw_status explain(const gw_evidence *e, const gw_diagnosis *d, gw_finding *finding)
{
    gw_profile profiles[EXPLAINED] = {0};
    gw_account reason = finding->host.reason;
    size_t count = 0;
    int64_t time = 0, enough = ENOUGH_SAMPLES * gw_policy.sample_period;
    for (size_t rank = 0; rank < e->model->ranks.count && count < EXPLAINED && time < enough;
         rank++) {
        if (d->culprits.is_culprit[rank] || !gw_rank_has_gpu(&e->model->ranks.items[rank]))
            continue;
        profiles[count] = (gw_profile){rank, .without_peers = true,
                                       .paths_only = count > 0 || reason != GW_HOST_WORK};
        gw_ask_for_host_time(e, NULL, reason == GW_HOST_WORK, &profiles[count]);
        time += gw_stretches_overlap(&profiles[count++].on_host, INT64_MIN, INT64_MAX);
    }
    gw_status status = e->profiler.fill(e->profiler.context, profiles, count);
    finding->host.name = gw_name_host_time(
        profiles, 1, gw_stretches_overlap(&profiles->on_host, INT64_MIN, INT64_MAX),
        e->steps->judged_time / (int64_t)e->steps->judged_count);
    gw_compared all = {profiles, count, count};
    finding->where =
        reason == GW_HOST_SYNC ? gw_locate_syncs(&all) : gw_locate_host_time(&all, time);
    for (size_t i = 0; i < count; i++)
        gw_profile_free(&profiles[i]);
    return status;
}

static void detect_kernel_gaps(const gw_evidence *e, gw_diagnosis *d)
{
    gw_gain gain = GW_UNKNOWN_GAIN;
    if (gw_ratio(e->ledger->mean.accounts[GW_QUEUED], e->steps->judged_time) >=
        1 - 1 / gw_policy.overhead_matters)
        gw_add_finding(d, (gw_finding){GW_FOUND_KERNEL_GAPS, .gain = gain});
}

gw_status gw_detect_host_bound(const gw_evidence *e, gw_diagnosis *d)
{
    gw_finding finding = {GW_FOUND_HOST, gain_of_cores(e, d), .worst_task = longest_host_time(e),
                          .least = gw_policy.balance_matters,
                          .host = {GW_HOST_NO_CORE, true, GW_NULL}};
    d->speedups[GW_HOST_NO_CORE] = finding.gain.speedup;
    gw_account reason = main_reason(e);
    if (reason != GW_ACCOUNT_COUNT) {
        static const gw_scenario fixes[] = {[GW_HOST_WORK] = {.no_pauses = true},
                                            [GW_HOST_LAUNCH] = {.no_launches = true},
                                            [GW_HOST_SYNC] = {.no_syncs = true}};
        gw_gain alone = {0};
        for (gw_account account = GW_HOST_WORK; account <= GW_HOST_SYNC; account++) {
            if (account != reason && gw_ratio(e->ledger->mean.accounts[account],
                                              e->steps->judged_time) < gw_policy.worth_listing - 1)
                continue;
            gw_gain gain = gw_remaining_gain(e, d, fixes[account]);
            /* Without syncs the host's other time hides too, which is those accounts' gain. */
            double most = gw_ratio(e->steps->judged_time,
                                   e->steps->judged_time - e->ledger->mean.accounts[account]);
            d->speedups[account] = account == reason ? gain.speedup : fmin(gain.speedup, most);
            alone = account == reason ? gain : alone;
        }
        gw_gain gain = alone;
        if (alone.speedup < gw_policy.overhead_matters)
            gain = gw_remaining_gain(e, d, (gw_scenario){.no_pauses = true, .no_launches = true});
        /* Several small reasons may matter together, and are then advised together. */
        bool together = gain.speedup >= gw_policy.overhead_matters && gain.time != alone.time;
        if ((together ? gain : alone).time > finding.gain.time) {
            finding.gain = together ? gain : alone;
            finding.host.reason = reason;
            finding.host.alone = !together;
        }
    }
    gw_status status = GW_OK;
    if (finding.host.reason != GW_HOST_NO_CORE && finding.gain.speedup >= gw_policy.balance_matters)
        status = explain(e, d, &finding);
    gw_add_finding(d, finding);
    detect_kernel_gaps(e, d);
    return status;
}
