/* Tracing a graph's nodes adds about a microsecond to each. Once that has cost a process more than
 * a few percent, most replays are only timed as a whole, and their nodes get estimated rows. Which
 * are traced follows from a replay's number, so ranks choose the same ones. */
#ifndef GW_WRAPPER_CUDA_GRAPH_SAMPLING_H
#define GW_WRAPPER_CUDA_GRAPH_SAMPLING_H

#include "wrapper/cuda/gpu_rows.h"

/* From the callbacks of the calls. `executable` is NULL if it failed. With `kernels` GW_NULL, the
 * graph is always traced in full. */
void gw_graph_sampling_instantiating(bool may_be_traced);
void gw_graph_sampling_instantiated(CUgraphExec executable, int64_t kernels, uint32_t correlation);
void gw_graph_sampling_change(CUgraphExec executable, uint32_t correlation);
void gw_graph_sampling_forget(CUgraphExec executable);

/* These bracket a launch. True if the replay will be timed as a whole. */
bool gw_graph_sampling_launching(CUgraphExec executable, bool is_traced);
void gw_graph_sampling_launched(void);

/* When tracing is switched off. */
void gw_graph_sampling_pause(void);

/* For the records, in their order and from one thread at a time. */
void gw_graph_sampling_see_node(uint32_t id, const gw_gpu_row *row);
void gw_graph_sampling_write_whole(const gw_gpu_event *replay);
void gw_graph_sampling_tidy(void);

#endif
