/* All GPUs wait for copies, as of input from their hosts, with no compute beside those. */
#include "analysis/diagnose/detectors.h"

void gw_detect_copy_bound(const gw_evidence *e, gw_diagnosis *d)
{
    if (gw_ratio(e->ledger->mean.accounts[GW_COPYING], e->steps->judged_time) <
        gw_policy.worth_listing - 1)
        return;
    gw_finding finding = {GW_FOUND_HOST, gw_remaining_gain(e, d, (gw_scenario){.no_copies = true}),
                          .least = gw_policy.balance_matters, .host = {GW_COPYING, true, GW_NULL}};
    GW_EACH (task, &e->model->tasks)
        if (gw_task_is_judged(e->steps, task - e->model->tasks.items) &&
            (!finding.worst_task || task->copy > finding.worst_task->copy))
            finding.worst_task = task;
    d->speedups[GW_COPYING] = finding.gain.speedup;
    gw_add_finding(d, finding);
}
