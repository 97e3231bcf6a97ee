/* What several detectors need. */
#include "analysis/diagnose/detectors.h"

static gw_gain gain_over(const gw_evidence *e, const gw_outcome *before,
                         const gw_scenario *scenario, int64_t limit)
{
    gw_outcome after = gw_replay(e->schedule, scenario);
    gw_gain gain = gw_measure_gain(e->steps, before, &after, limit);
    free(after.step_times);
    return gain;
}

gw_gain gw_gain_of(const gw_evidence *e, const gw_diagnosis *d, const gw_scenario *scenario,
                   int64_t limit)
{
    return gain_over(e, &d->observed, scenario, limit);
}

gw_gain gw_remaining_gain(const gw_evidence *e, const gw_diagnosis *d, gw_scenario scenario)
{
    scenario.cuts = d->excess.removed;
    scenario.not_stalled = d->culprits.is_culprit;
    /* Streams that a replay lets run side by side would still share one GPU. */
    int64_t least_busy = INT64_MAX;
    for (size_t rank = 0; rank < e->ledger->count; rank++)
        least_busy = gw_min(least_busy, e->ledger->ranks[rank].accounts[GW_COMPUTE]);
    return gain_over(e, &d->even, &scenario, e->steps->judged_time - least_busy);
}

/* Counters and settings are evidence apart from the times, so a single event is enough. */
static bool is_corroborated(gw_finding_kind kind)
{
    return kind >= GW_FOUND_PORT_ERRORS && kind <= GW_FOUND_SETTING;
}

void gw_add_finding(gw_diagnosis *d, gw_finding finding)
{
    if (finding.gain.time == GW_NULL ||
        (finding.gain.speedup >= fmax(finding.least, gw_policy.worth_listing) &&
         (finding.kind == GW_FOUND_STRAGGLER || is_corroborated(finding.kind) ||
          finding.gain.speedup >= gw_policy.overhead_matters || !(finding.gain.low <= 1))))
        gw_push(&d->findings, finding);
    else
        gw_push(&d->unlisted, finding);
}

int64_t gw_usual_own_time(const gw_evidence *e, const gw_numbers *group, const bool *is_culprit,
                          size_t step, gw_own_time *by_resource)
{
    int64_t few[16],
        *times = group->count > GW_COUNT_OF(few) ? gw_allocate(group->count, sizeof *times) : few;
    int64_t usual = 0;
    for (int resource = by_resource ? 0 : GW_RESOURCE_COUNT; resource <= GW_RESOURCE_COUNT;
         resource++) {
        size_t count = 0;
        GW_EACH (rank, group)
            if (!is_culprit[*rank])
                times[count++] = resource == GW_RESOURCE_COUNT
                                     ? gw_own_in_step(e->ledger, *rank, step)
                                     : e->ledger->ranks[*rank].in_step[step].on[resource];
        /* Of two ranks the quicker is the reference, unless a third is known to be the slow one. */
        usual =
            count == 2 && group->count == 2 ? gw_min(times[0], times[1]) : gw_median(times, count);
        if (resource < GW_RESOURCE_COUNT)
            by_resource->on[resource] = usual;
    }
    if (times != few)
        free(times);
    return usual;
}

void gw_wait_limits(const gw_evidence *e, const gw_groups *groups, int64_t *most, int64_t *mean)
{
    *most = *mean = 0;
    GW_EACH (group, &groups->all) {
        int64_t sum = 0;
        GW_EACH (rank, group) {
            const int64_t *accounts = e->ledger->ranks[*rank].accounts;
            int64_t idle = accounts[GW_LATE_PEER] + accounts[GW_TRANSFER] + accounts[GW_FILE_IO] +
                           accounts[GW_QUEUED] + accounts[GW_NOT_UNDERSTOOD];
            *most = gw_max(*most, idle);
            sum += idle / (int64_t)group->count;
        }
        *mean = gw_max(*mean, sum);
    }
}

const gw_part *gw_main_operation(const gw_evidence *e, bool by_wait)
{
    gw_map sums = {0}, largest = {0};
    const gw_traffic_class *top = NULL;
    int64_t most = 0;
    GW_EACH (class, &e->traffic->classes) {
        if (!by_wait && !gw_class_is_network(class))
            continue;
        /* Sends and receives of any size are all messages. */
        uint64_t key = class->library * 256U +
                       (gw_operation_is_message(class->kind) ? GW_OP_SEND : class->kind);
        int64_t time = by_wait ? class->wait : class->transfer;
        const gw_traffic_class *best = gw_map_get_pointer(&largest, key);
        if (!best || time > (by_wait ? best->wait : best->transfer))
            gw_map_set(&largest, key, (intptr_t)(best = class));
        int64_t sum = gw_add_to_sum(&sums, key, time);
        top = sum > most ? best : top;
        most = gw_max(most, sum);
    }
    gw_map_free(&sums);
    gw_map_free(&largest);
    return top ? *top->parts.items : NULL;
}

void gw_savings_note(const gw_evidence *e, gw_savings *savings, const gw_part *part, double factor)
{
    double share = gw_operation_is_message(part->kind) ? 1 : gw_part_share(e->model, part);
    double saved = (1 - factor) * share;
    if (!(saved > 0))
        return;
    if (!savings->shares)
        savings->shares = gw_allocate(e->model->intervals.count, sizeof *savings->shares);
    float *slot = &savings->shares[part->interval];
    *slot = (float)fmin(1, share == 1 ? fmax(*slot, saved) : *slot + saved);
}

gw_gain gw_savings_gain(const gw_evidence *e, const gw_diagnosis *d, gw_savings *savings)
{
    gw_gain gain = gw_gain_of(e, d, &(gw_scenario){.saved = savings->shares}, INT64_MAX);
    free(savings->shares);
    savings->shares = NULL;
    return gain;
}
