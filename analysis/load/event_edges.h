/* Edges between a rank's events, and from those the edges between its tasks. */
#ifndef GW_ANALYSIS_LOAD_EVENT_EDGES_H
#define GW_ANALYSIS_LOAD_EVENT_EDGES_H

#include "analysis/load/graphs.h"
#include "analysis/load/reading.h"

typedef struct {
    int32_t to;
    gw_event_ref from;
} gw_event_edge;

typedef GW_VEC(gw_event_edge) gw_event_edges; /* in order of `to` */

/* Fills the reading's `edges`. Until then a task's `first_edge` is the number of its first event,
 * or 0. */
void gw_resolve_event_edges(const gw_event_edges *edges, gw_reading *reading);

#endif
