/* A collective on the copy engines is a run of copies on one stream: signals to the peers, the
 * data, and signals again, with waits between them of which CUPTI has no record. Their records are
 * folded into one row of /kernels, from the start of the first to the end of the last, so that it
 * carries the operation as a kernel would. A copy is named by its correlation and its graph node,
 * which may be GW_NULL. Each function takes a lock. */
#ifndef GW_WRAPPER_CUDA_COPY_RUNS_H
#define GW_WRAPPER_CUDA_COPY_RUNS_H

#include "format/schema.h"

/* Adds a copy that has just been launched. Run 0 begins a new one. Returns the run. */
uint64_t gw_copy_run_add(uint64_t run, int64_t correlation, int64_t graph_node);

/* Says which of the copies that were added is the last. */
void gw_copy_run_end(int64_t correlation, int64_t graph_node);

/* Whether the copy belongs to a run, and so must get no row of its own. */
bool gw_copy_runs_take(const gw_copy_row *copy);

#endif
