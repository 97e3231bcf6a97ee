#include "analysis/graph/critical_path.h"

#include "base/search.h"

typedef struct {
    const gw_graph *graph;
    gw_path_share *shares;
    gw_stretches steady;
} walk;

/* The last node on the lane at or before a time. */
static const gw_node *node_at(const gw_lane *lane, int64_t time)
{
    const gw_node *nodes = lane->nodes.items;
    size_t count = GW_SKIP_WHILE(i, 0, lane->nodes.count, nodes[i].time <= time);
    while (count > 0 && !gw_node_is_on_lane(&nodes[count - 1]))
        count--;
    return count ? &nodes[count - 1] : NULL;
}

/* Stretches are found last to first, and turned round at the end. */
static void add_work(walk *w, int32_t rank, int64_t start, int64_t end)
{
    size_t first = gw_stretches_find(&w->steady, start), after = first;
    while (after < w->steady.count && w->steady.items[after].start < end)
        after++;
    while (after-- > first)
        gw_push(&w->shares[rank].work, {gw_max(start, w->steady.items[after].start),
                                        gw_min(end, w->steady.items[after].end)});
}

/* Follows a rank's lane back from a time to the interval that it was last blocked on, or NULL. */
static const gw_interval *follow_lane(walk *w, int32_t rank, int64_t time)
{
    const gw_lane *lane = &w->graph->lanes[rank];
    const gw_node *node = node_at(lane, time);
    while (node && node->type != GW_NODE_JOIN && node > lane->nodes.items)
        node--;
    if (!node)
        return NULL;
    add_work(w, rank, node->type == GW_NODE_JOIN ? node->time : node->time - node->own, time);
    return node->type == GW_NODE_JOIN ? &w->graph->intervals[node->item] : NULL;
}

/* Goes back through an interval to the one before it on the path, or NULL. */
static const gw_interval *step_back(walk *w, const gw_interval *interval)
{
    const gw_graph *graph = w->graph;
    int64_t unblocked = interval->start + interval->wait;
    gw_tallies_add(&w->shares[interval->rank].transfers,
                   &(gw_activity){.name = gw_first_part(graph, interval)->kind},
                   gw_stretches_overlap(&w->steady, unblocked, interval->end));

    const gw_interval *late = interval;
    if (interval->blocker != GW_NONE)
        late = gw_late_interval(graph, interval);
    if (!late->queued)
        return follow_lane(w, late->rank, unblocked);
    add_work(w, late->rank, graph->intervals[late->previous].end, late->start);
    return &graph->intervals[late->previous];
}

gw_path_share *gw_find_critical_path(const gw_graph *graph)
{
    walk w = {graph, gw_allocate(graph->rank_count, sizeof *w.shares), gw_graph_steady_time(graph)};

    const gw_interval *at = NULL;
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            if (interval->closes_step && (!at || interval->end > at->end))
                at = interval;
    while (at && w.steady.count && at->end > w.steady.items[0].start)
        at = step_back(&w, at);

    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        gw_stretches backwards = w.shares[rank].work;
        w.shares[rank].work = (gw_stretches){0};
        for (size_t i = backwards.count; i-- > 0;)
            gw_stretches_add(&w.shares[rank].work, backwards.items[i].start,
                             backwards.items[i].end);
        free(backwards.items);
    }
    free(w.steady.items);
    return w.shares;
}

void gw_critical_path_free(gw_path_share *shares, size_t count)
{
    for (size_t rank = 0; rank < count; rank++) {
        free(shares[rank].work.items);
        gw_tallies_free(&shares[rank].transfers);
    }
    free(shares);
}
