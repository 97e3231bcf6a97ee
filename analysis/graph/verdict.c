/* Decides the verdict and its culprits, from replays with and without their excess. */
#include <string.h>

#include "analysis/graph/judgement.h"

/* A steady time shorter than this is too little to judge; more so if it is a single step that may
 * still be start-up. */
enum {
    SHORTEST_RUN_NS = 1000000,
    SHORTEST_GLIMPSE_NS = 15000000
};

/* A culprit costs at least this share of what the worst rank does. */
static const double CULPRIT_SHARE = 0.25;
/* Culprits rotate unless one is late in this share of the slow steps' loss, or costs this many
 * times as much as the next. */
static const double PERSISTENT_SHARE = 0.7;
static const double STANDS_OUT = 2.5;

/* With this share of the time in operations that lack members, "no straggler" cannot be said. */
static const double UNSEEN_SHARE = 0.15;

void gw_add_step_excess(const gw_lane *lane, int64_t *excess)
{
    GW_EACH (node, &lane->nodes)
        excess[node->step] += node->cut;
}

static void find_step_costs(const gw_graph *graph, gw_judgement *j)
{
    size_t count = graph->steps.count;
    int64_t *values = gw_allocate(count + 1, sizeof *values);
    bool *all = gw_allocate(graph->rank_count, sizeof *all);
    memset(all, true, graph->rank_count * sizeof *all);
    j->balanced = gw_replay(graph, &(gw_scenario){.fixed = all}, values);
    free(all);

    for (size_t step = 0; step < count; step++) {
        gw_step_cost *cost = &j->steps[step];
        cost->worst_rank = GW_NONE;
        if (!graph->steps.items[step].steady)
            continue;
        cost->time = graph->steps.items[step].end - graph->steps.items[step - 1].end;
        cost->balanced_time = values[step];
        cost->slow = gw_ratio(cost->time, gw_max(1, cost->balanced_time)) >= GW_BALANCE_MATTERS;
        j->steady_steps++;
        j->slow_steps += cost->slow;
    }
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        memset(values, 0, count * sizeof *values);
        gw_add_step_excess(&graph->lanes[rank], values);
        for (size_t step = 0; step < count; step++) {
            if (values[step] > j->steps[step].most_excess) {
                j->steps[step].most_excess = values[step];
                j->steps[step].worst_rank = (int32_t)rank;
            }
        }
    }
    free(values);
}

/* The share of the slow steps' loss that falls in steps in which this rank is late. */
static double persistence(const gw_graph *graph, const gw_judgement *j, int32_t rank)
{
    int64_t *excess = gw_allocate(graph->steps.count + 1, sizeof *excess);
    gw_add_step_excess(&graph->lanes[rank], excess);
    int64_t all = 0, own = 0;
    for (size_t step = 0; step < graph->steps.count; step++) {
        const gw_step_cost *cost = &j->steps[step];
        all += cost->slow ? cost->time - cost->balanced_time : 0;
        own += gw_is_late(cost, excess[step]) ? cost->time - cost->balanced_time : 0;
    }
    free(excess);
    return gw_ratio(own, all);
}

static bool rotates(const gw_graph *graph, const gw_judgement *j)
{
    const int32_t *worst = j->by_gain;
    return j->slow_steps >= 2 && j->slow_steps * 2 >= j->steady_steps &&
           gw_speedup(j, j->balanced.time) >= GW_BALANCE_MATTERS &&
           j->ranks[worst[0]].gain < STANDS_OUT * j->ranks[worst[1]].gain &&
           persistence(graph, j, worst[0]) < PERSISTENT_SHARE;
}

/* Takes the first `count` ranks by gain as the culprits. Returns the speedup from fixing them. */
static double accuse(const gw_graph *graph, gw_judgement *j, size_t count)
{
    bool *fixed = gw_allocate(graph->rank_count, sizeof *fixed);
    for (size_t i = 0; i < graph->rank_count; i++)
        fixed[j->by_gain[i]] = j->ranks[j->by_gain[i]].culprit = i < count;
    j->culprit_count = count;
    j->culprits_fixed =
        count ? gw_replay(graph, &(gw_scenario){.fixed = fixed}, NULL) : j->observed;
    free(fixed);
    return gw_speedup(j, j->culprits_fixed.time);
}

/* A delay that the worst rank's hides, or that a pipeline absorbs, costs less than its size. So a
 * rank with as much excess as that one is a culprit too, if its fix gains anything. */
static bool is_costly(const gw_graph *graph, const gw_judgement *j, size_t place)
{
    int32_t rank = j->by_gain[place], worst = j->by_gain[0];
    double gain = j->ranks[rank].gain;
    bool as_late = graph->lanes[rank].excess * 2 >= graph->lanes[worst].excess;
    return gain > 0 && (gain >= CULPRIT_SHARE * j->ranks[worst].gain ||
                        (as_late && gain >= 0.01 * (double)j->observed.time));
}

/* Time in an operation that lacks members may as well be wait for those as transfer. */
static bool may_wait_for_the_unseen(const gw_graph *graph, const gw_judgement *j)
{
    int64_t time = 0;
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            if (interval->steady && interval->partial)
                time += gw_min(interval->exposed, gw_interval_transfer(interval));
    return gw_ratio(time, j->observed.time) / (double)graph->rank_count >= UNSEEN_SHARE;
}

static gw_verdict decide(const gw_graph *graph, gw_judgement *j)
{
    size_t costly = 0;
    while (costly < graph->rank_count && is_costly(graph, j, costly))
        costly++;

    bool rotating = costly > 0 && rotates(graph, j);
    bool particular =
        costly * 2 <= graph->rank_count || persistence(graph, j, j->by_gain[0]) >= PERSISTENT_SHARE;
    if (rotating) {
        accuse(graph, j, costly);
        return GW_VERDICT_ROTATING;
    }
    if (particular && accuse(graph, j, costly) >= GW_BALANCE_MATTERS)
        return GW_VERDICT_STRAGGLER;
    accuse(graph, j, 0);
    j->waits_for_unseen = may_wait_for_the_unseen(graph, j);
    if (j->waits_for_unseen)
        return GW_VERDICT_UNKNOWN;
    return gw_speedup(j, j->free_transfers.time) >= GW_TRANSFER_MATTERS ? GW_VERDICT_TRANSFER
                                                                        : GW_VERDICT_BALANCED;
}

void gw_judge(const gw_graph *graph, const gw_clock_doubt *clocks, gw_judgement *j)
{
    *j = (gw_judgement){
        .verdict = GW_VERDICT_UNKNOWN,
        .ranks = gw_allocate(graph->rank_count, sizeof *j->ranks),
        .by_gain = gw_allocate(graph->rank_count, sizeof *j->by_gain),
        .steps = gw_allocate(graph->steps.count, sizeof *j->steps),
    };
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        j->ranks[rank].time_if_fixed = GW_NULL;
        j->by_gain[rank] = (int32_t)rank;
    }
    j->observed = j->culprits_fixed = gw_replay(graph, &(gw_scenario){0}, NULL);
    j->free_transfers = gw_replay(graph, &(gw_scenario){.free_transfers = true}, NULL);
    find_step_costs(graph, j);
    gw_find_rank_costs(graph, j);
    bool glimpse = j->steady_steps < 2 && !graph->from_origins;
    if (graph->rank_count > 1 &&
        j->observed.time >= (glimpse ? SHORTEST_GLIMPSE_NS : SHORTEST_RUN_NS))
        j->verdict = decide(graph, j);
    gw_share_blame(graph, clocks, j);
}

void gw_judgement_free(gw_judgement *judgement)
{
    free(judgement->ranks);
    free(judgement->by_gain);
    free(judgement->steps);
}
