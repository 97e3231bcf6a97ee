#include "analysis/graph/schedule.h"

typedef struct {
    int64_t time;
    uint32_t rank; /* with ARRIVES set, unless the node is an end */
    uint32_t node; /* in its lane */
} ordered_node;

enum {
    ARRIVES = 1 << 30
};

/* Every dependency points forwards in observed time, and an end depends on no arrival at its own
 * instant. So that order, with ends first, is also an order of evaluation. */
static int compare_nodes(const void *left, const void *right)
{
    const ordered_node *a = left, *b = right;
    if (a->time != b->time)
        return gw_compare(a->time, b->time);
    return a->rank != b->rank ? gw_compare(a->rank, b->rank) : gw_compare(a->node, b->node);
}

static ordered_node *order_nodes(const gw_graph *graph, size_t *count)
{
    *count = 0;
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        *count += graph->lanes[rank].nodes.count;
    ordered_node *all = gw_allocate(*count, sizeof *all), *next = all;
    for (uint32_t rank = 0; rank < graph->rank_count; rank++)
        GW_EACH (node, &graph->lanes[rank].nodes)
            *next++ = (ordered_node){node->time, node->type > GW_NODE_END ? rank | ARRIVES : rank,
                                     (uint32_t)(node - graph->lanes[rank].nodes.items)};
    gw_sort(all, *count, sizeof *all, compare_nodes);
    return all;
}

typedef struct {
    const gw_graph *graph;
    gw_schedule *made;
    int32_t *slots; /* for each interval, its slot plus one */
    bool *begun;    /* for each lane */
} planner;

static int32_t slot_of(planner *p, int32_t interval)
{
    if (!p->slots[interval])
        p->slots[interval] = ++p->made->slot_count;
    return p->slots[interval] - 1;
}

static void add_start(planner *p, const gw_interval *interval)
{
    gw_start start = {.start = interval->start,
                      .posted = interval->posted,
                      .host_work = interval->host_work,
                      .host_cut = interval->host_cut,
                      .previous = GW_NONE,
                      .is_nccl = interval->library == GW_LIBRARY_NCCL,
                      .steady = interval->steady};
    if (interval->previous != GW_NONE) {
        start.previous = slot_of(p, interval->previous);
        if (interval->queued)
            start.lag = interval->start - p->graph->intervals[interval->previous].end;
    }
    GW_EACH_PART (part, p->graph, interval)
        if (part->match != GW_NONE && (part->arrival == interval->start || part->moves_on)) {
            gw_push(&p->made->matches, part->match);
            start.matches++;
        }
    gw_push(&p->made->starts, start);
}

static void add_end(planner *p, const gw_interval *interval)
{
    gw_end end = {
        .transfer = gw_interval_transfer(interval),
        .counted =
            interval->counted == interval->wait ? 1 : gw_ratio(interval->counted, interval->wait),
        .interval = (int32_t)(interval - p->graph->intervals),
        .closed_step = interval->closes_step ? interval->step : GW_NONE,
        .steady = interval->steady,
        .is_matched_traffic = interval->matched && gw_interval_is_traffic(p->graph, interval),
    };
    GW_EACH_PART (part, p->graph, interval)
        if (part->depends) {
            gw_push(&p->made->matches, part->match);
            end.matches++;
        }
    gw_push(&p->made->ends, end);
}

static void add_move(planner *p, uint32_t rank, const gw_node *node)
{
    gw_move move = {
        .own = p->begun[rank] ? node->own : node->time,
        .cut = node->cut,
        .item =
            node->type == GW_NODE_POST ? p->graph->parts[node->item].match : slot_of(p, node->item),
        .rank = rank,
        .type = node->type,
    };
    p->begun[rank] = true;
    gw_push(&p->made->moves, move);
    if (gw_move_starts(&move))
        add_start(p, &p->graph->intervals[node->item]);
    if (gw_move_ends(&move))
        add_end(p, &p->graph->intervals[node->item]);
}

void gw_graph_make_schedule(gw_graph *graph)
{
    size_t count;
    ordered_node *order = order_nodes(graph, &count);
    planner p = {.graph = graph,
                 .made = gw_allocate(1, sizeof *p.made),
                 .slots = gw_allocate(graph->capacity, sizeof *p.slots),
                 .begun = gw_allocate(graph->rank_count, sizeof *p.begun)};
    for (size_t i = 0; i < count; i++) {
        uint32_t rank = order[i].rank % ARRIVES;
        add_move(&p, rank, &graph->lanes[rank].nodes.items[order[i].node]);
    }
    graph->schedule = p.made;
    free(p.begun);
    free(p.slots);
    free(order);
}

void gw_schedule_free(gw_schedule *schedule)
{
    if (!schedule)
        return;
    free(schedule->moves.items);
    free(schedule->starts.items);
    free(schedule->ends.items);
    free(schedule->matches.items);
    free(schedule);
}
