/* Who is in the run: its processes, ranks and clocks. */
#ifndef GW_MERGE_ROSTER_H
#define GW_MERGE_ROSTER_H

#include "merge/state.h"

/* Groups the chosen traces, which are in order. Clock 0 is the lowest rank's. */
void gw_roster_make(gw_merge *merge);

/* Known once the ranks have been written. */
bool gw_rank_is_complete(const gw_merge *merge, const gw_merge_rank *rank);

/* Appends /processes, /ranks, /communicators, /clocks and /clock_knots. */
gw_status gw_roster_store(gw_merge *merge, gw_run *run);

/* The host or file that a clock belongs to. */
char *gw_roster_clock_name(const gw_merge *merge, size_t clock);

#endif
