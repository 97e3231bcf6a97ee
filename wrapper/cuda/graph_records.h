/* Reads the records of sampled graphs: learns a model from the traced replays, and writes the rows
 * of the others by it. See graph_sampling.h. */
#ifndef GW_WRAPPER_CUDA_GRAPH_RECORDS_H
#define GW_WRAPPER_CUDA_GRAPH_RECORDS_H

#include "wrapper/cuda/gpu_rows.h"

/* In the records' order and from one thread at a time. */
bool gw_graph_records_take_spent(const gw_gpu_event *node); /* false if it is not of one */
void gw_graph_records_see_node(uint32_t id, const gw_gpu_row *row);
void gw_graph_records_write_whole(const gw_gpu_event *replay);
void gw_graph_records_tidy(void);

#endif
