/* Steps whose CUDA graphs were sampled: a few replays traced node by node, which slows them, and
 * the others only timed as a whole. */
#ifndef GW_ANALYSIS_STEPS_GRAPH_REPLAYS_H
#define GW_ANALYSIS_STEPS_GRAPH_REPLAYS_H

#include "analysis/steps/steps.h"

/* Marks one of the two kinds as disturbed. */
void gw_choose_replays(const gw_model *model, gw_steps *steps);

/* Once it is settled which steps are judged. */
gw_unjudged_replays gw_sum_unjudged_replays(const gw_steps *steps);

#endif
