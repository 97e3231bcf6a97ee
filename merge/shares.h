/* Shares the ranks out among the team. All members call each function; a team of one gets all the
 * ranks as one span. */
#ifndef GW_MERGE_SHARES_H
#define GW_MERGE_SHARES_H

#include "merge/state.h"

/* Gives each rank a `member` that can read it, in long spans of about equal work. The traces of a
 * rank that no member sees whole are copied to the leader's folder `scratch`. */
gw_status gw_shares_assign(gw_merge *merge, const char *scratch);

typedef gw_status gw_span_work(void *context, gw_rank_span ranks, gw_parcel *parcel);

/* Each member calls `work` for its own spans: the leader without a parcel, the others with one to
 * pack. The leader unpacks those with `take`, and sees all spans in order. Only it may fail. */
gw_status gw_shares_work(gw_merge *merge, gw_span_work *work, gw_span_work *take, void *context);

/* Tells the members what the leader has gathered and fitted. */
void gw_shares_brief(gw_merge *merge);

#endif
