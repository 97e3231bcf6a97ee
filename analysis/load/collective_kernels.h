/* The kernels in which ranks meet without NCCL, as a map from their names to kinds of operation. */
#ifndef GW_ANALYSIS_LOAD_COLLECTIVE_KERNELS_H
#define GW_ANALYSIS_LOAD_COLLECTIVE_KERNELS_H

#include "analysis/load/input.h"

/* Adds those of the known families, and those that --collective-kernels names. */
gw_status gw_name_collective_kernels(const gw_input *input, gw_map *names);

/* Adds those that the model takes for compute, and that behave like a collective. */
gw_status gw_discover_collective_kernels(const gw_input *input, const gw_model *model,
                                         gw_map *names);

#endif
