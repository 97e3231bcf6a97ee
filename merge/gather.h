/* The first pass over the records. */
#ifndef GW_MERGE_GATHER_H
#define GW_MERGE_GATHER_H

#include "merge/state.h"

/* Numbers the run's texts and communicators, matches its operations and fits its clocks. The
 * results do not depend on how many cores or members there are. Called by the whole team; only the
 * leader gets them, but for the matches. */
void gw_gather(gw_merge *merge);

#endif
