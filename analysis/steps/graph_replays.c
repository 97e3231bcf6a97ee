/* Steps whose CUDA graphs were sampled: a few replays traced node by node, which slows them, and
 * the others only timed as a whole. */
#include "analysis/policy.h"
#include "analysis/steps/steps.h"

/* Where ranks meet within a graph, only a traced replay shows who waited for whom. Otherwise a
 * whole one is a piece of work with a measured start and end, and is what the job really does. */
void gw_choose_replays(const gw_model *model, gw_steps *steps)
{
    bool meet_within = false;
    GW_EACH (interval, &model->intervals)
        meet_within |= model->tasks.items[interval->task].is_estimated;
    int64_t majority = 0;
    GW_EACH (step, &steps->all)
        majority += step->is_estimated ? 1 : -step->has_graph;
    GW_EACH (step, &steps->all)
        if (step > steps->all.items)
            step->disturbed |= meet_within ? step->is_estimated
                                           : majority > 0 && step->has_graph && !step->is_estimated;
}

static bool is_unjudged(const gw_steps *steps, size_t step)
{
    const gw_step *it = &steps->all.items[step];
    return it->is_estimated && it->disturbed && !it->is_stretch;
}

/* The mean of the next few that are unjudged, from a step on in one direction; or 0. */
static int64_t time_beside(const gw_steps *steps, size_t from, int direction)
{
    int64_t count = 0, time = 0;
    for (size_t step = from;
         step > 0 && step < steps->all.count && count < 2 * gw_policy.neighbours;
         step += (size_t)direction) {
        if (steps->all.items[step].judged)
            break;
        count += is_unjudged(steps, step);
        time += is_unjudged(steps, step) ? gw_step_time(steps, step) : 0;
    }
    return count ? time / count : 0;
}

gw_unjudged_replays gw_sum_unjudged_replays(const gw_steps *steps)
{
    gw_unjudged_replays sum = {0};
    for (size_t step = 1, judged = 0; step < steps->all.count; step++) {
        if (is_unjudged(steps, step)) {
            sum.count++;
            sum.time += gw_step_time(steps, step);
        }
        judged = steps->all.items[step].judged ? judged + 1 : 0;
        if (judged == 0 || gw_step_is_judged(steps, step + 1))
            continue;
        int64_t beside = time_beside(steps, step + 1, 1);
        beside = beside ? beside : time_beside(steps, step - judged, -1);
        sum.judged_count += beside ? (int64_t)judged : 0;
        sum.judged_time += beside * (int64_t)judged;
    }
    return sum;
}
