#include "analysis/tables/traffic.h"

#include "format/operation.h"

const gw_part *gw_traffic_partner(const gw_traffic *traffic, const gw_part *part)
{
    const gw_graph *graph = &traffic->study->graph;
    if (part->match == GW_NONE || !gw_operation_is_message(part->kind) ||
        gw_match_size(graph, (size_t)part->match) != 2)
        return NULL;
    const int32_t *both = gw_match_parts(graph, (size_t)part->match);
    return &graph->parts[both[&graph->parts[both[0]] == part]];
}

double gw_traffic_share(const gw_traffic *traffic, const gw_part *part)
{
    const gw_interval *interval = gw_traffic_interval(traffic, part);
    return interval->bytes > 0 ? gw_ratio(gw_known_or(part->bytes, 0), interval->bytes)
                               : 1.0 / interval->part_count;
}

int64_t gw_traffic_transfer(const gw_traffic *traffic, const gw_part *part)
{
    const gw_graph *graph = &traffic->study->graph;
    const gw_interval *interval = &graph->intervals[part->interval];
    if (interval->partial || !interval->matched || part->match == GW_NONE || part->left_early)
        return GW_NULL;
    /* A message that was sent before its receive began lay in a buffer for an unknown time. */
    const gw_part *partner = gw_traffic_partner(traffic, part);
    if (partner && partner->left_early)
        return GW_NULL;
    /* A non-blocking operation moves from the last arrival on, and may be done before its wait. */
    if (part->arrival < interval->start) {
        size_t match = (size_t)part->match;
        int64_t last =
            graph->parts[gw_match_parts(graph, match)[gw_match_size(graph, match) - 1]].arrival;
        bool seen = (interval->end - interval->start) * 2 >= interval->end - last;
        return seen ? gw_max(1, interval->end - last) : GW_NULL;
    }
    /* Messages in one kernel move side by side, and collectives in turn. */
    int64_t transfer = gw_interval_transfer(interval);
    return partner ? transfer : gw_max(1, gw_scale(transfer, gw_traffic_share(traffic, part)));
}

double gw_traffic_bus_factor(const gw_traffic *traffic, const gw_traffic_class *class)
{
    return gw_operation_bus_factor(class->kind,
                                   gw_study_members(traffic->study, class->communicator));
}

const gw_interval *gw_traffic_worst(const gw_traffic *traffic, const gw_traffic_class *class)
{
    const gw_interval *worst = NULL;
    GW_EACH (part, &class->parts) {
        const gw_interval *interval = gw_traffic_interval(traffic, *part);
        if (interval->steady &&
            (!worst || gw_interval_transfer(interval) > gw_interval_transfer(worst)))
            worst = interval;
    }
    return worst;
}

void gw_savings_note(gw_savings *savings, const gw_part *part, double factor)
{
    const gw_traffic *traffic = savings->traffic;
    double share = gw_operation_is_message(part->kind) ? 1 : gw_traffic_share(traffic, part);
    double saved = (1 - factor) * share;
    if (!(saved > 0))
        return;
    if (!savings->shares)
        savings->shares = gw_allocate(traffic->study->graph.capacity, sizeof *savings->shares);
    float *slot = &savings->shares[part->interval];
    *slot = (float)fmin(1, share == 1 ? fmax(*slot, saved) : *slot + saved);
}

int64_t gw_savings_replay(gw_savings *savings)
{
    gw_outcome outcome =
        gw_replay(&savings->traffic->study->graph, &(gw_scenario){.saved = savings->shares}, NULL);
    free(savings->shares);
    savings->shares = NULL;
    return outcome.time;
}
