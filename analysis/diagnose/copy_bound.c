/* All GPUs wait for copies, as of input from their hosts, with no compute beside those. */
#include "analysis/diagnose/detectors.h"

gw_status gw_detect_copy_bound(const gw_evidence *e, gw_diagnosis *d)
{
    if (gw_ratio(e->ledger->mean.accounts[GW_COPYING], e->steps->judged_time) <
        gw_policy.worth_listing - 1)
        return GW_OK;
    gw_finding finding = {GW_FOUND_HOST, gw_remaining_gain(e, d, (gw_scenario){.no_copies = true}),
                          .least = gw_policy.balance_matters, .host = {GW_COPYING, true, GW_NULL}};
    GW_EACH (task, &e->model->tasks)
        if (gw_task_is_judged(e->steps, task - e->model->tasks.items) &&
            (!finding.worst_task || task->copy > finding.worst_task->copy))
            finding.worst_task = task;
    d->speedups[GW_COPYING] = finding.gain.speedup;
    if (!(finding.gain.speedup >= gw_policy.balance_matters) || !finding.worst_task) {
        gw_add_finding(d, finding);
        return GW_OK;
    }
    gw_profile profile = {(size_t)finding.worst_task->rank, .without_peers = true,
                          .paths_only = true};
    GW_EACH (time, &e->steps->judged)
        gw_push(&profile.on_gpu, *time);
    gw_status status = e->profiler.fill(e->profiler.context, &profile, 1);
    finding.where = gw_locate_work(&(gw_compared){&profile, 1, 1}, GW_DOING_COPY, GW_NULL, 0);
    gw_profile_free(&profile);
    gw_add_finding(d, finding);
    return status;
}
