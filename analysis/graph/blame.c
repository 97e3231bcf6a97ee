/* What each rank's excess costs, and the split of the wait into blame, structural and unresolved.
 */
#include "analysis/graph/judgement.h"
#include "base/parallel.h"
#include "base/search.h"
#include "format/operation.h"

/* So many ranks, those with the most excess, get replays of their own. */
enum {
    REPLAYED_RANKS = 8
};

typedef struct {
    const gw_graph *graph;
    const int32_t *ranks;
    gw_outcome outcomes[2 * REPLAYED_RANKS]; /* with each rank alone fixed, and with all but it */
} trials;

static void run_trial(void *context, size_t index)
{
    trials *t = context;
    bool others = index % 2;
    bool *fixed = gw_allocate(t->graph->rank_count, sizeof *fixed);
    for (size_t rank = 0; rank < t->graph->rank_count; rank++)
        fixed[rank] = others;
    fixed[t->ranks[index / 2]] = !others;
    t->outcomes[index] = gw_replay(t->graph, &(gw_scenario){.fixed = fixed}, NULL);
    free(fixed);
}

static int compare_excess(const void *left, const void *right, void *lanes)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    int order = gw_compare(((gw_lane *)lanes)[b].excess, ((gw_lane *)lanes)[a].excess);
    return order ? order : gw_compare(a, b);
}

static int compare_gain(const void *left, const void *right, void *costs)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    double gain_a = ((gw_rank_cost *)costs)[a].gain, gain_b = ((gw_rank_cost *)costs)[b].gain;
    return gain_a != gain_b ? (gain_a < gain_b) - (gain_a > gain_b) : gw_compare(a, b);
}

static double mean_saving(int64_t observed, int64_t alone, int64_t all_but, int64_t all)
{
    return (double)(gw_max(0, observed - alone) + gw_max(0, all_but - all)) / 2;
}

void gw_find_rank_costs(const gw_graph *graph, gw_judgement *j)
{
    size_t count = graph->rank_count, replayed = 0;
    qsort_r(j->by_gain, count, sizeof *j->by_gain, compare_excess, graph->lanes);
    while (replayed < count && replayed < REPLAYED_RANKS &&
           graph->lanes[j->by_gain[replayed]].excess > 0)
        replayed++;
    trials t = {graph, j->by_gain, {{0}}};
    gw_parallel_for(2 * replayed, run_trial, &t);

    double gain_rate = 0, wait_rate = 0;
    for (size_t i = 0; i < count; i++) {
        gw_rank_cost *cost = &j->ranks[j->by_gain[i]];
        double excess = (double)graph->lanes[j->by_gain[i]].excess;
        if (i >= replayed) {
            cost->gain = gain_rate * excess;
            cost->wait = wait_rate * excess;
            continue;
        }
        gw_outcome alone = t.outcomes[2 * i], all_but = t.outcomes[2 * i + 1];
        cost->time_if_fixed = alone.time;
        cost->gain = mean_saving(j->observed.time, alone.time, all_but.time, j->balanced.time);
        cost->wait = mean_saving(j->observed.wait, alone.wait, all_but.wait, j->balanced.wait);
        gain_rate = cost->gain / excess;
        wait_rate = cost->wait / excess;
    }
    qsort_r(j->by_gain, count, sizeof *j->by_gain, compare_gain, j->ranks);
}

/* One side of the bounds at an aligned time; GW_NULL if it is unbounded. */
static int64_t bound_at(const gw_clock_doubt *clock, int64_t time, bool above)
{
    const gw_clock_knot_row *knots = clock->knots;
    size_t last_knot = clock->knot_count - 1;
    size_t next = GW_SKIP_WHILE(i, 1, last_knot, knots[i].raw + knots[i].offset <= time);
    const gw_clock_knot_row *a = &knots[next - 1], *b = last_knot ? &knots[next] : a;
    int64_t first = above ? a->above : a->below, last = above ? b->above : b->below;
    if (first == GW_NULL || last == GW_NULL)
        return GW_NULL;
    double place = gw_ratio(time - a->raw - a->offset, gw_max(1, b->raw - a->raw));
    return first + gw_scale(last - first, fmin(1, fmax(0, place)));
}

/* The part of a wait that remains at the unfavourable end of the clocks' bounds. Causality alone
 * cannot tell a rank that is always late from a clock that is ahead, so the time by which a
 * collective of all with all lasted longer than on its last rank counts too: it needs no clock. */
static int64_t certain_wait(const gw_graph *graph, const gw_clock_doubt *clocks,
                            const gw_interval *interval)
{
    const gw_part *blocker = &graph->parts[interval->blocker];
    const gw_interval *late = gw_late_interval(graph, interval);
    const gw_clock_doubt *own = &clocks[interval->rank], *other = &clocks[late->rank];
    if (own->clock == other->clock)
        return interval->wait;

    int64_t later = bound_at(own, interval->start, true);
    int64_t earlier = bound_at(other, blocker->arrival, false);
    int64_t certain = later == GW_NULL || earlier == GW_NULL ? 0 : interval->wait - later - earlier;
    if (gw_operation_order(blocker->kind, blocker->bytes) == GW_ORDER_ALL)
        certain = gw_max(certain, interval->end - interval->start - (late->end - blocker->arrival));
    return gw_max(0, gw_min(certain, interval->wait));
}

/* Shares `pool` among some ranks by the wait that their fixes remove, to the nanosecond. */
static int64_t share(gw_judgement *j, const int32_t *ranks, size_t count, int64_t pool)
{
    double total = 0, so_far = 0;
    for (size_t i = 0; i < count; i++)
        total += j->ranks[ranks[i]].wait;
    int64_t given = 0;
    for (size_t i = 0; i < count && total > 0; i++) {
        so_far += j->ranks[ranks[i]].wait;
        j->ranks[ranks[i]].blame = gw_min(pool, gw_scale(pool, so_far / total)) - given;
        given += j->ranks[ranks[i]].blame;
    }
    return given;
}

/* The part of the resolved wait that a fix removes. */
static int64_t removed_from(int64_t resolved, const gw_judgement *j, gw_outcome fixed)
{
    return fixed.wait < j->observed.wait
               ? resolved - gw_scale(resolved, gw_ratio(fixed.wait, j->observed.wait))
               : 0;
}

void gw_share_blame(const gw_graph *graph, const gw_clock_doubt *clocks, gw_judgement *j)
{
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank]) {
            j->total_wait += interval->selected ? interval->counted : 0;
            if (interval->selected && !interval->steady)
                j->startup_wait += interval->counted;
            else if (interval->steady && interval->counted > 0)
                j->unresolved += gw_min(interval->counted,
                                        interval->wait - certain_wait(graph, clocks, interval));
        }
    }
    int64_t resolved = j->total_wait - j->startup_wait - j->unresolved;
    int64_t pool = removed_from(resolved, j, j->balanced);

    /* The culprits come first. Otherwise the jitter of thousands of ranks, each of which would hold
     * all the others up if it were the last one unfixed, would outweigh them. */
    int64_t theirs = gw_min(pool, removed_from(resolved, j, j->culprits_fixed));
    j->blame = share(j, j->by_gain, j->culprit_count, theirs);
    j->blame += share(j, j->by_gain + j->culprit_count, graph->rank_count - j->culprit_count,
                      pool - j->blame);
    j->structural = resolved - j->blame;
}
