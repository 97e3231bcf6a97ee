#include "analysis/load/graphs.h"

#include "format/graph_edges.h"

static int32_t number_node(gw_graphs *graphs, int64_t process, int64_t id)
{
    size_t number = gw_map_number(&graphs->numbers, gw_hash_mix((uint64_t)process, (uint64_t)id));
    if (number == graphs->nodes.count)
        gw_push(&graphs->nodes, {.first_edge = GW_NONE});
    return (int32_t)number;
}

gw_status gw_graphs_read(gw_graphs *graphs, const gw_input *input, size_t rank)
{
    gw_map seen = {0};
    gw_input since_written = *input;
    since_written.from -= 2 * GW_GRAPH_EDGES_PERIOD; /* with room for a clock that drifts */
    gw_cursor *cursor = gw_input_whole_cursor(&since_written, GW_GRAPH_EDGES, rank, GW_ALL_COLUMNS);
    for (const gw_graph_edge_row *row;
         graphs->edges.count < GW_MAX_OPERATIONS && (row = gw_cursor_next(cursor));) {
        int32_t node = number_node(graphs, row->process, row->graph_node);
        int32_t before = row->after_node == GW_NULL
                             ? GW_NONE
                             : number_node(graphs, row->process, row->after_node);
        if (!gw_set_add(&seen, (uint64_t)node << 32 | (uint32_t)before))
            continue;
        gw_push(&graphs->edges, {before, graphs->nodes.items[node].first_edge});
        graphs->nodes.items[node].first_edge = (int32_t)graphs->edges.count - 1;
        if (before != GW_NONE)
            graphs->nodes.items[before].successors++;
    }
    gw_map_free(&seen);
    return gw_cursor_close(cursor);
}

void gw_graphs_free(gw_graphs *graphs)
{
    free(graphs->nodes.items);
    free(graphs->edges.items);
    free(graphs->stack.items);
    gw_map_free(&graphs->numbers);
}

gw_graph_node *gw_graphs_find(const gw_graphs *graphs, int64_t process, int64_t id)
{
    int64_t number = gw_map_get(&graphs->numbers, gw_hash_mix((uint64_t)process, (uint64_t)id));
    gw_graph_node *node = number == GW_NULL ? NULL : &graphs->nodes.items[number];
    return node && node->first_edge != GW_NONE ? node : NULL;
}

bool gw_graphs_only_follows(const gw_graphs *graphs, const gw_graph_node *node, size_t launch,
                            gw_event_ref event)
{
    const gw_graph_link *edge = &graphs->edges.items[node->first_edge];
    if (edge->next != GW_NONE || edge->before == GW_NONE)
        return false;
    const gw_graph_node *before = &graphs->nodes.items[edge->before];
    return before->launch == launch && before->event.number == event.number &&
           before->successors == 1;
}

bool gw_graphs_list_awaited(gw_graphs *graphs, const gw_graph_node *node, size_t launch,
                            gw_event_refs *awaited)
{
    bool reaches_root = false;
    graphs->visit++;
    gw_push(&graphs->stack, node->first_edge);
    while (graphs->stack.count > 0) {
        int64_t at = graphs->stack.items[--graphs->stack.count];
        if (at == GW_NONE)
            continue;
        const gw_graph_link *edge = &graphs->edges.items[at];
        gw_push(&graphs->stack, edge->next);
        gw_graph_node *before = edge->before == GW_NONE ? NULL : &graphs->nodes.items[edge->before];
        reaches_root |= !before;
        if (!before || before->visit == graphs->visit)
            continue;
        before->visit = graphs->visit;
        if (before->launch == launch)
            gw_push(awaited, before->event);
        else
            gw_push(&graphs->stack, before->first_edge);
    }
    return reaches_root;
}
