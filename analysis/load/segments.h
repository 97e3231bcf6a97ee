/* Cuts a long run into segments whose models are about equally large. The cuts depend on the run
 * alone, and not on the machine or the number of processes. */
#ifndef GW_ANALYSIS_LOAD_SEGMENTS_H
#define GW_ANALYSIS_LOAD_SEGMENTS_H

#include "analysis/load/input.h"

typedef struct {
    gw_segment segment;
    gw_stretch read; /* with the margins */
    size_t part;     /* the one that it has, of those that were to be kept apart */
} gw_segment_place;

typedef struct {
    GW_VEC(gw_segment_place) all; /* one or more; to be freed */
    gw_stretch busy;              /* where nearly all events of a long run lie */
    size_t at_once;               /* so many fit into memory together */
} gw_segments;

/* No segment has something of two `parts`, between which nothing was recorded. */
gw_status gw_plan_segments(const gw_input *input, const gw_stretches *parts, gw_segments *segments);

#endif
