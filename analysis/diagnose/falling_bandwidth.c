/* Transfers that take longer at the end of the run than at its start. */
#include "analysis/diagnose/detectors.h"

static bool look_up_trend(const gw_trends *trends, const gw_traffic_class *class,
                          int64_t medians[2])
{
    GW_EACH (trend, trends) {
        if (trend->communicator == class->communicator && trend->kind == class->kind &&
            trend->size == class->size) {
            medians[0] = trend->early;
            medians[1] = trend->late;
            return true;
        }
    }
    return false;
}

/* The class's median transfer in the first and in the last quarter of the steps. */
static bool find_trend(const gw_evidence *e, const gw_traffic_class *class, int64_t medians[2])
{
    if (e->trends)
        return look_up_trend(e->trends, class, medians);
    gw_numbers ends[2] = {{0}};
    GW_EACH (part, &class->parts) {
        const gw_interval *interval = &e->model->intervals.items[(*part)->interval];
        int64_t transfer = gw_part_transfer(e->model, *part);
        size_t quarter = gw_step_of(e->steps, interval) * 4 / e->steps->all.count;
        if (gw_interval_is_judged(e->steps, interval) && transfer != GW_NULL &&
            (quarter == 0 || quarter == 3))
            gw_push(&ends[quarter == 3], transfer);
    }
    bool enough = true;
    for (size_t i = 0; i < 2; i++) {
        gw_sort_numbers(ends[i].items, ends[i].count);
        medians[i] = gw_quantile(ends[i].items, ends[i].count, 0.5);
        enough &= (int64_t)ends[i].count >= gw_policy.fewest_samples;
    }
    /* The two must lie apart, not just their medians. */
    bool fallen = enough && gw_ratio(medians[1], medians[0]) >= gw_policy.fallen_bandwidth &&
                  gw_quantile(ends[1].items, ends[1].count, 1 - gw_policy.mostly) >
                      gw_quantile(ends[0].items, ends[0].count, gw_policy.mostly);
    free(ends[0].items);
    free(ends[1].items);
    return fallen;
}

void gw_detect_falling_bandwidth(const gw_evidence *e, gw_diagnosis *d)
{
    gw_finding finding = {.kind = GW_FOUND_FALLING_BANDWIDTH};
    gw_savings savings = {0};
    GW_EACH (class, &e->traffic->classes) {
        int64_t medians[2];
        if (class->size <= gw_policy.small_bytes || class->rounded || !gw_class_is_network(class) ||
            !find_trend(e, class, medians))
            continue;
        GW_EACH (part, &class->parts)
            gw_savings_note(e, &savings, *part,
                            gw_ratio(medians[0], gw_part_transfer(e->model, *part)));
        if (!finding.network.class || class->transfer > finding.network.class->transfer) {
            finding.network.class = class;
            finding.network.usual = medians[0];
            finding.network.time = medians[1];
            finding.operation = *class->parts.items;
            finding.worst = class->worst;
        }
    }
    if (!finding.operation)
        return;
    finding.gain = gw_savings_gain(e, d, &savings);
    gw_add_finding(d, finding);
}
