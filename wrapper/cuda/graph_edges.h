/* Rows for the edges of CUDA graphs. However a graph was made, the driver is asked for its edges
 * when it is instantiated. They are written with its launches, now and then. */
#ifndef GW_WRAPPER_CUDA_GRAPH_EDGES_H
#define GW_WRAPPER_CUDA_GRAPH_EDGES_H

#include "wrapper/cuda/libcupti.h"

/* Until this is called, the others do nothing. */
void gw_graph_edges_start(void);

/* The steps of an instantiation, on its thread. `executable` is NULL if it failed. */
void gw_graph_edges_instantiating(void);
void gw_graph_edges_node_cloned(CUgraphNode clone, CUgraphNode original);
void gw_graph_edges_node_gone(CUgraphNode node);

/* Gives the number of kernels in each replay, or GW_NULL if it is unknown or may vary. */
int64_t gw_graph_edges_instantiated(CUgraphExec executable, CUgraph graph);

void gw_graph_edges_write(CUgraphExec executable, int64_t launched);
void gw_graph_edges_forget(CUgraphExec executable);

#endif
