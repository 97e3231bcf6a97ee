/* NCCL's transfers with no compute beside them. Overlap can hide no more transfer than there is
 * compute to hide it behind. */
#include "analysis/diagnose/detectors.h"

void gw_detect_missing_overlap(const gw_evidence *e, gw_diagnosis *d)
{
    const gw_traffic_class *top = NULL;
    int64_t time = 0, exposed = 0, transfer = 0;
    GW_EACH (class, &e->traffic->classes) {
        if (class->library != GW_LIBRARY_NCCL || !class->matched)
            continue;
        time += class->wait + class->transfer;
        transfer += class->transfer;
        exposed += class->exposed;
        top = !top || class->transfer > top->transfer ? class : top;
    }
    int64_t ranks = (int64_t)e->model->ranks.count;
    double hidden = fmin(1, gw_ratio(e->ledger->mean.accounts[GW_COMPUTE], transfer / ranks));
    if (!top || !(gw_ratio(exposed, time) >= gw_policy.nearly_always) || !(hidden > 0) ||
        d->free_transfers.speedup < gw_policy.overlap_matters)
        return;

    gw_savings savings = {0};
    GW_EACH (class, &e->traffic->classes)
        GW_EACH (part, &class->parts)
            if (class->library == GW_LIBRARY_NCCL &&
                !e->model->intervals.items[(*part)->interval].partial)
                gw_savings_note(e, &savings, *part, 1 - hidden);
    gw_add_finding(
        d, (gw_finding){GW_FOUND_NO_OVERLAP, gw_savings_gain(e, d, &savings), top->worst,
                        .operation = *top->parts.items, .least = gw_policy.overlap_matters,
                        .network = {.share = gw_ratio(transfer / ranks, e->steps->judged_time),
                                    .exposed = gw_ratio(exposed, time)}});
}
