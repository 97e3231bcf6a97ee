/* A run of several segments, in three rounds:
 *
 *   survey     every segment is summed up: totals, the ledger, each rank's own time
 *   replay     one segment of each cluster of like ones gives the gains
 *   describe   the segment that shows a finding best gives its details
 *
 * The team shares the first two, and adds its summaries up a tree. */
#ifndef GW_ANALYSIS_LONG_RUN_H
#define GW_ANALYSIS_LONG_RUN_H

#include "analysis/examine.h"

/* Called by the whole team. The leader gets the results. */
gw_status gw_analyse_long_run(gw_subject *subject);

#endif
