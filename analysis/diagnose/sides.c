/* Sums up the steps on one side of an onset, so that their segment need not be kept. */
#include <string.h>

#include "analysis/diagnose/detectors.h"
#include "analysis/diagnose/slowdown.h"

static bool lies_within(const gw_steps *steps, size_t step, gw_stretch time)
{
    return step > 0 && steps->all.items[step].judged &&
           steps->all.items[step - 1].end >= time.start && steps->all.items[step].end <= time.end;
}

/* The stretches at a window's edges are parts of steps, and would tilt the mix of work. */
gw_steps gw_steps_within(const gw_steps *steps, gw_stretch time)
{
    bool has_steps = false;
    for (size_t step = 0; step < steps->all.count; step++)
        has_steps |= lies_within(steps, step, time) && !steps->all.items[step].is_stretch;
    gw_steps within = *steps;
    memset(&within.all, 0, sizeof within.all);
    within.judged = (gw_stretches){0};
    within.judged_time = 0;
    within.judged_count = 0;
    for (size_t step = 0; step < steps->all.count; step++) {
        gw_step it = steps->all.items[step];
        it.judged = lies_within(steps, step, time) && it.is_stretch != has_steps;
        gw_push(&within.all, it);
        if (!it.judged)
            continue;
        within.judged_count++;
        within.judged_time += gw_step_time(steps, step);
        gw_stretches_add(&within.judged, steps->all.items[step - 1].end, it.end);
    }
    return within;
}

static gw_side_traffic measure_class(const gw_evidence *e, const gw_traffic_class *class)
{
    gw_side_traffic sum = {class->library, class->kind, class->size, .wait = class->wait,
                           .transfer = class->transfer};
    GW_EACH (part, &class->parts) {
        if (gw_interval_is_judged(e->steps, &e->model->intervals.items[(*part)->interval])) {
            sum.count++;
            sum.bytes += gw_max(0, (*part)->bytes);
        }
    }
    return sum;
}

void gw_measure_side(const gw_evidence *e, gw_side *side)
{
    side->time = e->steps->judged_time;
    memcpy(side->accounts, e->ledger->mean.accounts, sizeof side->accounts);
    side->own = gw_allocate(e->ledger->count, sizeof *side->own);
    GW_EACH (rank, &e->model->ranks)
        side->has_gpu |= gw_rank_has_gpu(rank);
    for (size_t step = 1; step < e->steps->all.count; step++) {
        if (!e->steps->all.items[step].judged)
            continue;
        side->steps += !e->steps->all.items[step].is_stretch;
        for (size_t rank = 0; rank < e->ledger->count; rank++)
            for (gw_resource r = 0; r < GW_RESOURCE_COUNT && e->ledger->ranks[rank].in_step; r++)
                side->own[rank].on[r] += e->ledger->ranks[rank].in_step[step].on[r];
    }
    GW_EACH (class, &e->traffic->classes) {
        gw_side_traffic sum = measure_class(e, class);
        if (sum.count)
            gw_push(&side->traffic, sum);
    }
}

gw_status gw_profile_side(const gw_evidence *e, const gw_numbers *witnesses, gw_side *side)
{
    bool *judged = gw_allocate(e->steps->all.count, sizeof *judged);
    for (size_t step = 0; step < e->steps->all.count; step++)
        judged[step] = e->steps->all.items[step].judged;
    for (size_t i = 0; i < witnesses->count; i++) {
        gw_profile *profile = &side->profiles[i];
        profile->rank = (size_t)witnesses->items[i];
        if (e->steps->closings[profile->rank] &&
            gw_rank_has_gpu(&e->model->ranks.items[profile->rank]))
            gw_ask_for_gpu_time(e, judged, profile);
        if (i == 0)
            gw_ask_for_host_time(e, NULL, false, profile);
    }
    free(judged);
    return e->profiler.fill(e->profiler.context, side->profiles, witnesses->count);
}

void gw_slowdown_free(gw_slowdown *slowdown)
{
    for (size_t i = 0; i < GW_SIDES; i++) {
        gw_side *side = &slowdown->sides[i];
        for (size_t witness = 0; witness < GW_WITNESSES; witness++)
            gw_profile_free(&side->profiles[witness]);
        free(side->own);
        free(side->traffic.items);
        free(slowdown->growths[i]);
    }
    free(slowdown->ranks.items);
    free(slowdown->witnesses.items);
}
