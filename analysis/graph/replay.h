/* What-if: runs the graph again with some work or transfers shortened. With nothing changed it
 * gives the observed times. The graph is only read, so replays can run side by side. */
#ifndef GW_ANALYSIS_GRAPH_REPLAY_H
#define GW_ANALYSIS_GRAPH_REPLAY_H

#include "analysis/graph/graph.h"

typedef struct {
    const bool *fixed;  /* for each rank, whether its excess is cut; NULL for none */
    const float *saved; /* for each interval, the share of its steady transfer that is saved */
    bool free_transfers;
} gw_scenario;

typedef struct {
    int64_t time; /* of the steady steps */
    int64_t wait; /* all ranks', in them */
    const gw_interval
        *longest_wait; /* there, counting no more of each than was observed; or NULL */
} gw_outcome;

/* `step_times` is NULL, or gets each step's duration, the first one's aside. */
gw_outcome gw_replay(const gw_graph *graph, const gw_scenario *scenario, int64_t *step_times);

#endif
