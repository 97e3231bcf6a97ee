/* Each operation's `match`, kept aside from the matching until its row is written.
 *
 * It is found by the operation's "origin": its place among the rows of the traces, as they lie in
 * their files. So the two passes need not agree on the order in time. */
#ifndef GW_MERGE_MATCHES_H
#define GW_MERGE_MATCHES_H

#include "merge/bins.h"
#include "merge/reader.h"

typedef struct gw_matches gw_matches;

/* Gives each trace its `first_origin`. `members` says who reads each. */
gw_matches *gw_matches_new(gw_traces *traces, const int *members);
void gw_matches_free(gw_matches *matches); /* accepts NULL */

/* Give it back with gw_bins_return_writer(). */
gw_bin_writer *gw_matches_borrow_writer(gw_matches *matches);
void gw_matches_add(const gw_matches *matches, gw_bin_writer *writer, int64_t origin,
                    int64_t match);

/* Called by the whole team, after the adding. */
void gw_matches_hand_over(gw_matches *matches);

/* For a reader's `fill_matches`: the first puts the rows' origins there, and the second, whose
 * context is the matches, what was added for those. */
gw_match_filler gw_matches_fill_origins, gw_matches_fill;

#endif
