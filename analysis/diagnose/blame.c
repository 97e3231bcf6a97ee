/* The split of the wait into blame, structural and unresolved. */
#include "analysis/diagnose/detectors.h"

/* Shares `pool` among the culprits, or the other ranks, by their excess and to the nanosecond. */
static int64_t share(const gw_evidence *e, gw_diagnosis *d, bool culprits, int64_t pool)
{
    double total = 0, so_far = 0;
    int64_t given = 0;
    for (int round = 0; round < 2; round++) {
        for (size_t rank = 0; rank < e->model->ranks.count; rank++) {
            if (d->culprits.is_culprit[rank] != culprits)
                continue;
            *(round ? &so_far : &total) += (double)d->ranks[rank].excess;
            if (round && total > 0)
                given += d->ranks[rank].blame =
                    gw_min(pool, gw_scale(pool, so_far / total)) - given;
        }
    }
    return given;
}

/* The share of the wait that a fix removes. */
static double removed_by(const gw_diagnosis *d, const gw_outcome *fixed)
{
    return fixed->wait < d->observed.wait ? 1 - gw_ratio(fixed->wait, d->observed.wait) : 0;
}

gw_waiting gw_sum_waits(const gw_evidence *e)
{
    gw_waiting sums = {0};
    GW_EACH (interval, &e->model->intervals) {
        if (!interval->selected || interval->counted == 0)
            continue;
        sums.total += gw_segment_owns(e->model->segment, interval->start) ? interval->counted : 0;
        if (!gw_interval_is_judged(e->steps, interval))
            continue;
        sums.steady += interval->counted;
        sums.unresolved +=
            gw_min(interval->counted, interval->wait - gw_certain_wait(e->model, interval));
    }
    return sums;
}

void gw_share_blame(const gw_evidence *e, gw_diagnosis *d, gw_waiting waiting)
{
    d->total_wait = waiting.total;
    d->startup_wait = gw_max(0, waiting.total - waiting.steady);
    d->unresolved = gw_min(waiting.unresolved, waiting.total);
    d->structural = d->total_wait - d->startup_wait - d->unresolved;
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        d->accounts[account] = e->ledger->mean.accounts[account];
    if (!d->judged)
        return;

    /* The culprits come first. Otherwise the jitter of thousands of ranks would outweigh them. */
    double theirs = d->culprits.ranks.count ? removed_by(d, &d->culprits.fixed) : 0;
    double all = fmax(theirs, removed_by(d, &d->even));
    int64_t pool = gw_scale(d->structural, all);
    d->blame = share(e, d, true, gw_min(pool, gw_scale(d->structural, theirs)));
    d->blame += share(e, d, false, pool - d->blame);
    d->structural -= d->blame;
    d->accounts[GW_STRUCTURAL] = gw_scale(d->accounts[GW_LATE_PEER], 1 - all);
    d->accounts[GW_LATE_PEER] -= d->accounts[GW_STRUCTURAL];
}
