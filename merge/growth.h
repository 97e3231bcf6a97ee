/* Tells a job that is still running from one that was killed: neither's traces have an ending. */
#ifndef GW_MERGE_GROWTH_H
#define GW_MERGE_GROWTH_H

#include <time.h>

#include "merge/trace.h"

int64_t gw_time_on(clockid_t clock);

/* Whether the file has grown since it was surveyed. Where its last record is recent, it is given
 * two heartbeats to do so; that wait is shared by all the traces of a merge. */
bool gw_trace_is_growing(const gw_trace *trace);

#endif
