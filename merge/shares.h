/* Shares the ranks out among the team. All members call each function. */
#ifndef GW_MERGE_SHARES_H
#define GW_MERGE_SHARES_H

#include "merge/state.h"

/* Gives each rank a `member` that can read it, in long spans of about equal work. The traces of a
 * rank that no member sees whole are copied to the leader's folder `scratch`. */
gw_status gw_shares_assign(gw_merge *merge, const char *scratch);

/* Tells the members what the leader has gathered and fitted. */
void gw_shares_brief(gw_merge *merge);

#endif
