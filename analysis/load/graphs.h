/* The edges of a rank's CUDA graphs, and which event each node was in the launch at hand. */
#ifndef GW_ANALYSIS_LOAD_GRAPHS_H
#define GW_ANALYSIS_LOAD_GRAPHS_H

#include "analysis/load/input.h"

/* One of a rank's events on its GPU, which are numbered from 1 in order of issue. */
typedef struct {
    int32_t lane, number;
} gw_event_ref;

typedef GW_VEC(gw_event_ref) gw_event_refs;

typedef struct {
    int32_t first_edge; /* in a chain through `next`; or GW_NONE */
    int32_t successors;
    gw_event_ref event;
    size_t launch;  /* that of `event`, from 1 */
    uint64_t visit; /* the latest search that came by */
} gw_graph_node;

typedef struct {
    int32_t before, next; /* a root's is before GW_NONE */
} gw_graph_link;

typedef struct {
    GW_VEC(gw_graph_node) nodes;
    GW_VEC(gw_graph_link) edges;
    gw_map numbers;
    gw_numbers stack;
    uint64_t visit;
} gw_graphs;

/* Start with {0}, and free it also after a failure. */
gw_status gw_graphs_read(gw_graphs *graphs, const gw_input *input, size_t rank);
void gw_graphs_free(gw_graphs *graphs);

/* NULL if its edges were not recorded. */
gw_graph_node *gw_graphs_find(const gw_graphs *graphs, int64_t process, int64_t id);

/* Whether the node and that event of the launch are links of a plain chain. */
bool gw_graphs_only_follows(const gw_graphs *graphs, const gw_graph_node *node, size_t launch,
                            gw_event_ref event);

/* Lists the launch's events that a node waits for, through the nodes that had none. Returns whether
 * it also waits for what came before the launch. */
bool gw_graphs_list_awaited(gw_graphs *graphs, const gw_graph_node *node, size_t launch,
                            gw_event_refs *awaited);

#endif
