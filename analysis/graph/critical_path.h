/* The chain of work and transfers that the end of the last steady step waited for. */
#ifndef GW_ANALYSIS_GRAPH_CRITICAL_PATH_H
#define GW_ANALYSIS_GRAPH_CRITICAL_PATH_H

#include "analysis/graph/graph.h"

/* One rank's share of the path, within the steady steps. */
typedef struct {
    gw_stretches work;    /* its own, in order of time */
    gw_tallies transfers; /* by operation kind */
} gw_path_share;

/* One share for each rank. */
gw_path_share *gw_find_critical_path(const gw_graph *graph);
void gw_critical_path_free(gw_path_share *shares, size_t count);

#endif
