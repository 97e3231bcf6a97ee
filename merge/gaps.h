/* Counts records that lack their counterpart. Recording starts and stops at different moments for
 * different records and ranks, so those at the edges are told from those in the middle. */
#ifndef GW_MERGE_GAPS_H
#define GW_MERGE_GAPS_H

#include <stdbool.h>
#include <stdint.h>

/* Start one as {0}. */
typedef struct {
    int64_t all;
    int64_t inner; /* those with a paired record before and after them in their window */
    int64_t window, since_paired;
    bool seen_paired;
} gw_gaps;

/* Records come in order of time. `window` changes whenever recording is switched on. */
static inline void gw_gaps_add(gw_gaps *gaps, int64_t window, bool paired)
{
    if (window != gaps->window)
        *gaps = (gw_gaps){.all = gaps->all, .inner = gaps->inner, .window = window};
    if (paired && gaps->seen_paired)
        gaps->inner += gaps->since_paired;
    gaps->since_paired = paired ? 0 : gaps->since_paired + 1;
    gaps->seen_paired |= paired;
    gaps->all += !paired;
}

#endif
