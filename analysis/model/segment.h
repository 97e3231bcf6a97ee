/* A long run is analysed one segment after another, so that memory does not grow with its length.
 *
 *            | margin |        owned        | margin |
 *   ... -----+--------+---------------------+--------+----- ...
 *
 * Each event and each step belongs to one segment. The margins are read too, since they hold the
 * partners of the owned operations and the beginning of the first owned step. */
#ifndef GW_ANALYSIS_MODEL_SEGMENT_H
#define GW_ANALYSIS_MODEL_SEGMENT_H

#include "analysis/stretches.h"

/* {0} is a run in one piece. */
typedef struct {
    size_t index, count;
    gw_stretch owned;
    int64_t next_from; /* where the next segment's margin begins */
} gw_segment;

static inline bool gw_segment_is_whole(gw_segment segment)
{
    return segment.count <= 1;
}

static inline bool gw_segment_is_first(gw_segment segment)
{
    return segment.index == 0;
}

static inline bool gw_segment_is_last(gw_segment segment)
{
    return segment.index + 1 >= segment.count;
}

/* The part of a stretch that the segment owns; it may end before it starts. */
static inline gw_stretch gw_segment_clip(gw_segment segment, gw_stretch stretch)
{
    return (gw_stretch){
        gw_segment_is_first(segment) ? stretch.start : gw_max(stretch.start, segment.owned.start),
        gw_segment_is_last(segment) ? stretch.end : gw_min(stretch.end, segment.owned.end)};
}

static inline bool gw_segment_owns(gw_segment segment, int64_t time)
{
    return (gw_segment_is_first(segment) || time >= segment.owned.start) &&
           (gw_segment_is_last(segment) || time < segment.owned.end);
}

#endif
