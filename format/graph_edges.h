/* How far back a reader must look for the edges of a CUDA graph. */
#ifndef GW_FORMAT_GRAPH_EDGES_H
#define GW_FORMAT_GRAPH_EDGES_H

#include "base/units.h"

/* A launch writes them again if that was last done longer ago than this. */
#define GW_GRAPH_EDGES_PERIOD (2 * GW_SECOND)

#endif
