/* Steps whose CUDA graphs were sampled: a few replays traced node by node, which slows them, and
 * the others only timed as a whole. */
#include "analysis/policy.h"
#include "analysis/statistics.h"
#include "analysis/steps/steps.h"

/* Where ranks meet within a graph, only a traced replay shows who waited for whom. Otherwise a
 * whole one is a piece of work with a measured start and end, and is what the job really does. */
void gw_choose_replays(const gw_model *model, const gw_marks *marks, gw_steps *steps)
{
    bool meet_within = gw_ranks_meet_in_whole_replays(model);
    int64_t majority = 0;
    GW_EACH (step, &steps->all)
        majority += step->is_estimated ? 1 : -step->has_graph;
    GW_EACH (step, &steps->all) {
        if (step == steps->all.items || step->disturbed)
            continue;
        step->is_passed_over = meet_within ? step->is_estimated && !marks->judges_all_replays
                                           : majority > 0 && step->has_graph && !step->is_estimated;
        step->disturbed = step->is_passed_over;
        step->judged &= !step->is_passed_over;
    }
}

static bool is_unjudged(const gw_steps *steps, size_t step)
{
    const gw_step *it = &steps->all.items[step];
    return it->is_estimated && it->is_passed_over && !it->in_margin && !it->is_stretch;
}

/* The lower quartile, which no hiccup moves, of the next few steps of one kind from a step on in
 * one direction; or GW_NULL. */
static int64_t quick_time(const gw_steps *steps, size_t from, int direction, bool of_judged)
{
    gw_numbers times = {0};
    for (size_t step = from;
         step > 0 && step < steps->all.count && steps->all.items[step].judged == of_judged &&
         (int64_t)times.count < 2 * gw_policy.neighbours;
         step += (size_t)direction)
        if (of_judged || is_unjudged(steps, step))
            gw_push(&times, gw_step_time(steps, step));
    gw_sort_numbers(times.items, times.count);
    int64_t time = gw_quantile(times.items, times.count, 0.25);
    free(times.items);
    return time;
}

/* What tracing adds to a step, by the steps on either side of a judged one; or GW_NULL. */
static int64_t cost_at_edge(const gw_steps *steps, size_t edge, int outwards)
{
    int64_t whole = quick_time(steps, edge + (size_t)outwards, outwards, false);
    return whole == GW_NULL ? GW_NULL : gw_max(0, quick_time(steps, edge, -outwards, true) - whole);
}

/* A step's time within graphs. */
typedef struct {
    int64_t most_work, all_work, all_transfer; /* of one rank, and of all */
    int64_t rank, own_work;                    /* the rank that is being added */
} in_graphs;

static in_graphs *time_in_graphs(const gw_model *model, const gw_steps *steps)
{
    in_graphs *all = gw_allocate(steps->all.count + 1, sizeof *all);
    GW_EACH (task, &model->tasks) {
        const gw_interval *interval = gw_task_interval(model, task);
        in_graphs *step = &all[steps->of_task[task - model->tasks.items]];
        if (!task->is_in_graph)
            continue;
        int64_t work = interval ? 0 : task->compute + task->copy;
        step->own_work = (step->rank == task->rank ? step->own_work : 0) + work;
        step->rank = task->rank;
        step->most_work = gw_max(step->most_work, step->own_work);
        step->all_work += work;
        step->all_transfer += interval ? gw_interval_transfer(interval) : 0;
    }
    return all;
}

/* The time that a whole replay seems to lose only because its nodes were fitted from a traced one.
 * If it is longer, its transfers have grown. If it is shorter, it repeats that one's late rank. */
static int64_t misfit(const in_graphs *whole, const in_graphs *traced, int64_t ranks)
{
    int64_t lateness = traced->most_work - traced->all_work / ranks;
    return gw_max(0, whole->all_transfer - traced->all_transfer) / ranks +
           gw_max(0, gw_min(lateness, traced->most_work - whole->most_work));
}

/* What tracing may add to a step on every rank alike, by the rank with the fewest nodes. */
static int64_t cost_of_nodes(const gw_model *model, const gw_steps *steps)
{
    int64_t nodes = INT64_MAX, replays = 0;
    GW_EACH (rank, &model->ranks)
        nodes = gw_min(nodes, rank->totals.estimated_events);
    GW_EACH (step, &steps->all)
        replays += step->is_estimated && step->is_selected && !step->in_margin;
    return replays ? nodes / replays * gw_policy.node_tracing : 0;
}

static void add_steps(gw_replay_sum *sum, const gw_steps *steps, size_t first, size_t last,
                      int64_t cost)
{
    for (size_t step = first; step <= last; step++) {
        sum->count++;
        sum->time += gw_step_time(steps, step) - cost;
    }
}

gw_unjudged_replays gw_sum_unjudged_replays(const gw_model *model, const gw_steps *steps)
{
    in_graphs *within = time_in_graphs(model, steps);
    int64_t of_nodes = cost_of_nodes(model, steps);
    gw_unjudged_replays sum = {0};
    for (size_t step = 1, judged = 0, last_traced = 0; step < steps->all.count; step++) {
        if (is_unjudged(steps, step)) {
            add_steps(&sum.whole, steps, step, step, 0);
            sum.misfit += misfit(&within[step], &within[last_traced], (int64_t)steps->rank_count);
        }
        last_traced = steps->all.items[step].is_estimated ? last_traced : step;
        judged = steps->all.items[step].judged ? judged + 1 : 0;
        if (judged == 0 || gw_step_is_judged(steps, step + 1))
            continue;
        size_t first = step + 1 - judged;
        int64_t cost = gw_known_or(cost_at_edge(steps, step, 1), cost_at_edge(steps, first, -1));
        if (cost == GW_NULL)
            continue;
        add_steps(&sum.traced, steps, first, step, cost);
        sum.cost_beyond_nodes += (int64_t)judged * gw_max(0, cost - of_nodes);
    }
    free(within);
    return sum;
}

double gw_pace_between_replays(gw_unjudged_replays replays)
{
    return gw_ratio(replays.whole.time, replays.whole.count) /
           gw_ratio(replays.traced.time, replays.traced.count);
}

bool gw_only_traced_replays_gain(gw_unjudged_replays replays, double gain)
{
    double traced = gw_ratio(replays.traced.time + replays.cost_beyond_nodes, replays.traced.count);
    return traced - gw_ratio(replays.whole.time, replays.whole.count) >= gain / 2;
}

bool gw_traced_replays_mislead(gw_unjudged_replays replays)
{
    double pace = gw_pace_between_replays(replays);
    return fmax(pace, 1 / pace) > gw_policy.balance_matters &&
           1 + gw_ratio(replays.misfit, replays.whole.time) < gw_policy.balance_matters;
}
