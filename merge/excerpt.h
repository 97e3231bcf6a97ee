/* Merges only the blocks that a selection needs, and those near the start, which place the run's
 * start on each clock. Until the clocks are fitted only the wall clocks say which blocks those are,
 * so there is a margin, and a check afterwards. For a team of one. */
#ifndef GW_MERGE_EXCERPT_H
#define GW_MERGE_EXCERPT_H

#include "merge/state.h"

/* Start one as {0}, which is the whole run. */
typedef struct {
    int64_t from, to;  /* nanoseconds since the run's start; `to` is 0 for its end */
    const char *ranks; /* only these need their events; or NULL */
} gw_excerpt;

/* Tells the traces which blocks are wanted, if that saves much. Each further try is wider. */
void gw_excerpt_choose(gw_merge *merge, const gw_excerpt *excerpt, int earlier_tries);

/* Once the clocks are fitted: whether those blocks were enough. If so it readies the writing. */
bool gw_excerpt_confirm(gw_merge *merge, const gw_excerpt *excerpt);

/* Once the clocks are fitted: the time that all clips with a wanted stretch cover. Its `to` is 0 if
 * there are none, and otherwise the two times may cross. */
gw_excerpt gw_excerpt_of_clips(const gw_merge *merge);

#endif
