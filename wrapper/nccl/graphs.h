/* Follows captured NCCL kernels through clones of their graph into executable graphs, and turns
 * each launch of one into replays. */
#ifndef GW_WRAPPER_NCCL_GRAPHS_H
#define GW_WRAPPER_NCCL_GRAPHS_H

#include "wrapper/nccl/batch.h"

/* Call with the lock held. */
void gw_graphs_add_node(gw_batch *batch, int kernel, const gw_launch *capture);

/* The members of a gw_launch_observer. They take the lock themselves. */
void gw_graphs_node_cloned(CUgraphNode handle, CUgraph graph, CUgraphNode original);
void gw_graphs_node_gone(CUgraphNode handle);
void gw_graphs_instantiating(void);
void gw_graphs_instantiated(CUgraphExec executable);
void gw_graphs_updated(CUgraphExec executable, CUgraph from);
void gw_graphs_executable_gone(CUgraphExec executable);
void gw_graphs_coming(CUgraphExec executable);
void gw_graphs_launched(CUgraphExec executable, const gw_launch *launch);

#endif
