/* The ways to find where steps end. Each sets `closes_step` on intervals; steps.c picks one. */
#ifndef GW_ANALYSIS_GRAPH_STEP_MARKS_H
#define GW_ANALYSIS_GRAPH_STEP_MARKS_H

#include "analysis/graph/graph.h"

/* With fewer steps, dropping the first as start-up would leave too little to judge by. */
enum {
    GW_FEWEST_STEPS = 3
};

/* step_ranges.c: the last interval issued in each of a repeated range. Sets `step_name`, or leaves
 * it NULL and marks nothing. */
gw_status gw_mark_steps_by_ranges(gw_graph *graph, const gw_input *input);

/* step_pattern.c: the last interval of each repeat, among the collectives of a rank's widest
 * communicator or else among all its intervals. Returns whether every rank has a pattern. */
bool gw_mark_steps_by_pattern(gw_graph *graph, const gw_input *input, bool collectives);

/* The shortest period with which the middle of a sequence repeats about as well as with any other;
 * 0 if it does not repeat. `windows` divides its indices into the runs that were recorded without a
 * pause, and items of different runs are not compared. */
size_t gw_find_period(const uint64_t *sequence, const gw_stretches *windows);

#endif
