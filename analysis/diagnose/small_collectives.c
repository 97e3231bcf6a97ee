/* Many collectives whose time is latency. */
#include "analysis/diagnose/detectors.h"

static bool is_latency_bound(const gw_evidence *e, const gw_traffic_class *class)
{
    if (gw_operation_is_message(class->kind) || !gw_class_is_network(class) ||
        class->communicator == GW_NONE || class->size == GW_NULL ||
        class->median_transfer == GW_NULL)
        return false;
    const gw_fit *fit = &e->traffic->fits[class->communicator];
    return isnan(fit->bandwidth)
               ? class->size <= gw_policy.small_bytes
               : class->median_transfer <= gw_scale(fit->latency, gw_policy.latency_bound);
}

void gw_detect_small_collectives(const gw_evidence *e, gw_diagnosis *d)
{
    int64_t *counts = gw_allocate(e->model->communicator_count, sizeof *counts);
    GW_EACH (class, &e->traffic->classes)
        if (is_latency_bound(e, class))
            counts[class->communicator] += class->count;

    /* Where nothing marks the steps, each of the collectives may have been taken for one. */
    bool may_be_steps = e->steps->source == GW_STEPS_PATTERN &&
                        d->free_transfers.speedup >= gw_policy.overhead_matters;
    int64_t fewest =
        gw_max(gw_policy.many_small,
               may_be_steps ? 0 : gw_policy.many_in_a_step * (int64_t)e->steps->all.count);
    const gw_traffic_class *top = NULL;
    gw_savings savings = {0};
    int64_t total = 0;
    GW_EACH (class, &e->traffic->classes) {
        if (!is_latency_bound(e, class) || counts[class->communicator] < fewest)
            continue;
        total += class->count;
        top = !top || class->transfer > top->transfer ? class : top;
        GW_EACH (part, &class->parts)
            gw_savings_note(e, &savings, *part, 1.0 / (double)gw_policy.fused);
    }
    free(counts);
    if (top)
        gw_add_finding(d, (gw_finding){GW_FOUND_SMALL_COLLECTIVES, gw_savings_gain(e, d, &savings),
                                       top->worst, .operation = *top->parts.items,
                                       .network = {total, .time = top->median_transfer}});
}
