#include "analysis/graph/replay.h"

typedef struct {
    int64_t time; /* on the lane */
    int64_t host; /* when the host issued the last NCCL interval */
} rank_state;

typedef struct {
    const gw_graph *graph;
    const gw_scenario *scenario;
    rank_state *ranks;
    int64_t *at;     /* for each interval: when it was ready, then its start, then its end */
    int64_t *latest; /* for each match: the latest arrival so far */
    int64_t *step_ends;
    int64_t wait;
} replay;

typedef struct {
    int64_t time;
    gw_node *node;
} ordered_node;

/* Every dependency points forwards in observed time, and an end depends on no arrival at its own
 * instant. So that order, with ends first, is also an order of evaluation. */
static int compare_nodes(const void *left, const void *right)
{
    const ordered_node *a = left, *b = right;
    if (a->time != b->time)
        return gw_compare(a->time, b->time);
    bool a_arrives = a->node->type > GW_NODE_END, b_arrives = b->node->type > GW_NODE_END;
    if (a_arrives != b_arrives)
        return a_arrives - b_arrives;
    return gw_compare((intptr_t)a->node, (intptr_t)b->node);
}

void gw_graph_order_nodes(gw_graph *graph)
{
    size_t count = 0;
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        count += graph->lanes[rank].nodes.count;
    ordered_node *all = gw_allocate(count, sizeof *all), *next = all;
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        GW_EACH (node, &graph->lanes[rank].nodes)
            *next++ = (ordered_node){node->time, node};
    gw_sort(all, count, sizeof *all, compare_nodes);

    graph->order.items = gw_allocate(count, sizeof(gw_node *));
    graph->order.count = graph->order.capacity = count;
    for (size_t i = 0; i < count; i++)
        graph->order.items[i] = all[i].node;
    free(all);
}

static void arrive(replay *r, const gw_part *part, int64_t time)
{
    if (part->match != GW_NONE)
        r->latest[part->match] = gw_max(r->latest[part->match], time);
}

static void start(replay *r, int32_t index, bool fixed)
{
    const gw_interval *interval = &r->graph->intervals[index];
    int64_t time = r->at[index];
    if (interval->previous != GW_NONE) {
        int64_t lag = interval->start - r->graph->intervals[interval->previous].end;
        time = gw_max(time, r->at[interval->previous] + (interval->queued ? lag : 0));
    }
    if (interval->library == GW_LIBRARY_NCCL) {
        int64_t *host = &r->ranks[interval->rank].host;
        if (*host == GW_NULL)
            *host = gw_min(interval->posted, time);
        else
            *host += interval->host_work - (fixed ? interval->host_cut : 0);
        /* Outside the steady steps the host is taken to keep up. */
        if (!interval->steady)
            *host = gw_min(interval->posted, time);
        time = gw_max(time, gw_min(*host, interval->start));
    }
    r->at[index] = time;
    GW_EACH_PART (part, r->graph, interval)
        if (part->arrival == interval->start || part->moves_on)
            arrive(r, part, time);
}

static void end(replay *r, int32_t index)
{
    const gw_interval *interval = &r->graph->intervals[index];
    int64_t unblocked = r->at[index], transfer = gw_interval_transfer(interval);
    GW_EACH_PART (part, r->graph, interval)
        if (part->depends)
            unblocked = gw_max(unblocked, r->latest[part->match]);

    if (interval->steady) {
        int64_t wait = unblocked - r->at[index];
        r->wait += interval->counted == interval->wait
                       ? wait
                       : gw_scale(wait, gw_ratio(interval->counted, interval->wait));
        if (r->scenario->saved)
            transfer -= gw_scale(transfer, r->scenario->saved[index]);
        else if (r->scenario->free_transfers && interval->matched &&
                 gw_interval_is_traffic(r->graph, interval))
            transfer = 0;
    }
    r->at[index] = unblocked + transfer;
    if (interval->closes_step)
        r->step_ends[interval->step] = gw_max(r->step_ends[interval->step], r->at[index]);
}

static void visit(replay *r, const gw_node *node)
{
    int32_t rank = gw_node_interval(r->graph, node)->rank;
    bool fixed = r->scenario->fixed && r->scenario->fixed[rank];
    int64_t *lane = &r->ranks[rank].time;
    *lane = (*lane == GW_NULL ? node->time : *lane + node->own) - (fixed ? node->cut : 0);

    if (node->type == GW_NODE_POST)
        arrive(r, &r->graph->parts[node->item], *lane);
    if (node->type == GW_NODE_ENTER || node->type == GW_NODE_READY)
        r->at[node->item] = *lane;
    if (node->type == GW_NODE_ENTER || node->type == GW_NODE_START)
        start(r, node->item, fixed);
    if (node->type == GW_NODE_JOIN || node->type == GW_NODE_END)
        end(r, node->item);
    if (node->type == GW_NODE_JOIN)
        *lane = gw_max(*lane, r->at[node->item]);
}

static int64_t *unknown_times(size_t count)
{
    int64_t *times = gw_allocate(count, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = GW_NULL;
    return times;
}

gw_outcome gw_replay(const gw_graph *graph, const gw_scenario *scenario, int64_t *step_times)
{
    replay r = {
        .graph = graph,
        .scenario = scenario,
        .ranks = gw_allocate(graph->rank_count, sizeof *r.ranks),
        .at = gw_allocate(graph->capacity, sizeof *r.at),
        .latest = unknown_times(graph->match_count),
        .step_ends = unknown_times(graph->steps.count),
    };
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        r.ranks[rank] = (rank_state){GW_NULL, GW_NULL};
    if (graph->steps.count)
        r.step_ends[0] = graph->steps.items[0].end;
    GW_EACH (node, &graph->order)
        visit(&r, *node);

    gw_outcome outcome = {.wait = r.wait};
    for (size_t step = 1; step < graph->steps.count; step++) {
        r.step_ends[step] = gw_max(r.step_ends[step], r.step_ends[step - 1]);
        int64_t time = r.step_ends[step] - r.step_ends[step - 1];
        outcome.time += graph->steps.items[step].steady ? time : 0;
        if (step_times)
            step_times[step] = time;
    }
    free(r.ranks);
    free(r.at);
    free(r.latest);
    free(r.step_ends);
    return outcome;
}
