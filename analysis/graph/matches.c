/* The parts that belong to one operation. */
#include "analysis/graph/graph.h"
#include "format/operation.h"

static void count_part(gw_graph *graph, gw_part *part, void *unused)
{
    (void)unused;
    if (part->match == GW_NONE)
        return;
    graph->match_first[part->match]++;
    if ((size_t)part->match >= graph->match_count)
        graph->match_count = (size_t)part->match + 1;
}

static void place_part(gw_graph *graph, gw_part *part, void *unused)
{
    (void)unused;
    if (part->match != GW_NONE)
        graph->match_parts[--graph->match_first[part->match]] = (int32_t)(part - graph->parts);
}

void gw_graph_index_matches(gw_graph *graph)
{
    graph->match_first = gw_allocate(graph->capacity + 1, sizeof *graph->match_first);
    graph->match_parts = gw_allocate(graph->capacity, sizeof *graph->match_parts);
    gw_graph_each_part(graph, count_part, NULL);
    for (size_t match = 1; match <= graph->match_count; match++)
        graph->match_first[match] += graph->match_first[match - 1];
    gw_graph_each_part(graph, place_part, NULL);
}

bool gw_parts_disagree(const gw_part *a, const gw_part *b)
{
    if (gw_operation_is_message(a->kind))
        return false;
    bool sized = gw_operation_order(a->kind, GW_NULL) != GW_ORDER_NONE && a->bytes != GW_NULL &&
                 b->bytes != GW_NULL;
    bool rooted = a->root != GW_NONE && b->root != GW_NONE;
    return a->kind != b->kind || (sized && a->bytes != b->bytes) || (rooted && a->root != b->root);
}

const gw_part *gw_match_dissenter(const gw_graph *graph, size_t match)
{
    const int32_t *parts = gw_match_parts(graph, match);
    for (size_t i = 1; i < gw_match_size(graph, match); i++)
        if (gw_parts_disagree(&graph->parts[*parts], &graph->parts[parts[i]]))
            return &graph->parts[parts[i]];
    return NULL;
}
