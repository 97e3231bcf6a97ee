/* Passes the calls that make, change and launch graphs on to the parts that follow them. */
#ifndef GW_WRAPPER_CUDA_GRAPH_CALLS_H
#define GW_WRAPPER_CUDA_GRAPH_CALLS_H

#include "wrapper/cuda/call_rules.h"
#include "wrapper/cuda/libcupti.h"

/* True if the call launches a replay whose rows will be estimates. */
bool gw_graph_calls_enter(gw_call_role what, const CUpti_CallbackData *call, bool is_traced);

/* `recorded_at` is when the call began, or GW_NULL if that was outside a window. */
void gw_graph_calls_leave(gw_call_role what, const CUpti_CallbackData *call, int64_t recorded_at);

#endif
