/* Two ranks whose messages take longer than like ones between others. */
#include "analysis/diagnose/detectors.h"

static bool is_slow(const gw_pair *pair)
{
    return pair && pair->timed >= gw_policy.fewest_samples &&
           pair->slowdown >= gw_policy.slow_transfer;
}

void gw_detect_slow_pairs(const gw_evidence *e, gw_diagnosis *d)
{
    gw_finding finding = {.kind = GW_FOUND_SLOW_PAIR};
    GW_EACH (pair, &e->traffic->pairs) {
        finding.network.count += is_slow(pair);
        if (is_slow(pair) &&
            (!finding.network.pair || pair->slowdown > finding.network.pair->slowdown))
            finding.network.pair = pair;
    }
    if (!finding.network.pair)
        return;
    gw_savings savings = {0};
    GW_EACH (class, &e->traffic->classes) {
        GW_EACH (receive, &class->parts) {
            const gw_pair *pair = gw_operation_receives(class->kind)
                                      ? gw_pair_of(e->model, e->traffic, *receive)
                                      : NULL;
            if (!is_slow(pair))
                continue;
            gw_savings_note(e, &savings, gw_message_partner(e->model, *receive),
                            1 / pair->slowdown);
            gw_savings_note(e, &savings, *receive, 1 / pair->slowdown);
            const gw_interval *interval = &e->model->intervals.items[(*receive)->interval];
            if (pair == finding.network.pair && gw_interval_is_judged(e->steps, interval) &&
                (!finding.worst ||
                 gw_interval_transfer(interval) > gw_interval_transfer(finding.worst)))
                finding.worst = interval;
        }
    }
    finding.gain = gw_savings_gain(e, d, &savings);
    gw_add_finding(d, finding);
}
