/* Spans are joined into blocks of about equal counts, whose paces are fitted with a few levels. */
#ifndef GW_ANALYSIS_PACE_LEVELS_H
#define GW_ANALYSIS_PACE_LEVELS_H

#include "analysis/model/spans.h"

/* The blocks from `first` to before `after`. */
typedef struct {
    size_t first, after;
    double pace;
} gw_level;

typedef GW_VEC(gw_level) gw_levels;

/* Each has `count` events or more, and is long enough to be timed. What is left at the end is left
 * out. */
gw_spans gw_make_blocks(const gw_spans *spans, int64_t count);

/* The least count that gives blocks of an even pace. The events of a long step come in bursts, so
 * that its blocks must hold whole steps. */
int64_t gw_even_block(const gw_spans *spans);

/* They cover all the blocks, in order. */
gw_levels gw_fit_levels(const gw_spans *blocks);

/* The pace that this share of some blocks stay within. */
double gw_block_quantile(const gw_spans *blocks, size_t first, size_t after, double share);

/* The sum of some blocks, without those whose pace is above `limit`. */
gw_span gw_sum_blocks(const gw_spans *blocks, size_t first, size_t after, double limit);

/* change.c: the time between two paces, near the start of one of the blocks that `joined` has. */
gw_stretch gw_locate_change(const gw_spans *all, const gw_spans *joined, size_t block, double from,
                            double to);

#endif
