/* Tracing a graph's nodes adds about a microsecond to each. Once that has cost a process more than
 * a few percent, most replays are only timed as a whole, and their nodes get estimated rows. Which
 * are traced follows from a replay's number, so ranks choose the same ones.
 *
 * With CUPTI 13.0, whole replays go on writing their nodes' stamps where the last traced one did.
 * So that one is *spent*: its rows are estimates too. One is spent again before CUPTI could give
 * those places to other work. */
#ifndef GW_WRAPPER_CUDA_GRAPH_SAMPLING_H
#define GW_WRAPPER_CUDA_GRAPH_SAMPLING_H

#include "wrapper/cuda/libcupti.h"

/* From the callbacks of the calls. `executable` is NULL if it failed. With `kernels` GW_NULL, the
 * graph is always traced in full. */
void gw_graph_sampling_instantiating(bool may_be_traced);
void gw_graph_sampling_instantiated(CUgraphExec executable, int64_t kernels, uint32_t correlation);
void gw_graph_sampling_change(CUgraphExec executable, uint32_t correlation);
void gw_graph_sampling_forget(CUgraphExec executable);

/* These bracket a launch. True if the replay's rows will be estimates. `other_launches` counts the
 * traced launches of the process. */
bool gw_graph_sampling_launching(CUgraphExec executable, uint32_t correlation, bool is_traced,
                                 int64_t other_launches);
void gw_graph_sampling_launched(void);

/* When tracing is switched off. */
void gw_graph_sampling_pause(void);

#endif
