/* Finds the time of a change of pace more closely than the blocks give it. */
#include "analysis/pace/levels.h"
#include "analysis/policy.h"
#include "base/search.h"

enum {
    BLOCKS_AROUND = 2, /* a change is sought among the spans of so many, either way */
    GAP_REACH = 4,     /* a gap is near within one part in this many of the shortest slowdown */
};

/* The span near a block's start from which the pace is `to` and no longer `from`. */
static size_t find_change(const gw_spans *all, const gw_spans *joined, size_t block, double from,
                          double to)
{
    const gw_span *spans = all->items, *blocks = joined->items;
    int64_t start = blocks[block > BLOCKS_AROUND ? block - BLOCKS_AROUND : 0].start;
    int64_t end = blocks[gw_min((int64_t)(block + BLOCKS_AROUND), (int64_t)joined->count) - 1].end;
    size_t first = GW_SKIP_WHILE(i, 0, all->count, spans[i].end <= start), best = first + 1;
    double sum = 0, least = INFINITY;
    for (size_t i = first; i + 1 < all->count && spans[i].end < end; i++) {
        sum += copysign(1, to - from) *
               ((double)spans[i].time - (double)spans[i].count * (from + to) / 2);
        best = sum < least ? i + 1 : best;
        least = fmin(least, sum);
    }
    return best;
}

/* A few odd steps at the edge of a gap do not show on which side of it the pace changed. */
static gw_stretch take_in_gaps(const gw_spans *all, const gw_span *next)
{
    gw_stretch change = {next[-1].end, next->start};
    int64_t reach = gw_policy.shortest_slowdown / GAP_REACH;
    if (change.end > change.start)
        return change;
    for (const gw_span *span = next;
         span + 1 < all->items + all->count && span->end - next->start < reach; span++)
        change.end = span[1].start > span->end ? span[1].start : change.end;
    for (const gw_span *span = next - 1; span > all->items && next->start - span->start < reach;
         span--)
        change.start = span[-1].end < span->start ? span[-1].end : change.start;
    return change;
}

/* A span of many steps may hold both paces, and its time tells where they meet. */
gw_stretch gw_locate_change(const gw_spans *all, const gw_spans *joined, size_t block, double from,
                            double to)
{
    const gw_span *next = &all->items[find_change(all, joined, block, from, to)], *last = next - 1;
    gw_stretch gap = take_in_gaps(all, next);
    gw_span both = *last;
    gw_span_join(&both, *next);
    if (gap.end > gap.start || both.time != both.end - both.start ||
        gw_min(last->count, next->count) < gw_policy.neighbours)
        return gap;
    double of_former = (gw_span_pace(both) - to) / (from - to);
    for (const gw_span *span = last; span <= next; span++) {
        double pace = gw_span_pace(*span);
        if (pace * gw_policy.pace_matters < fmin(from, to) ||
            pace > fmax(from, to) * gw_policy.pace_matters)
            return gap;
    }
    int64_t time = both.start + gw_scale(both.count, fmax(0, fmin(1, of_former)) * from);
    time = gw_max(both.start + 1, gw_min(time, both.end - 1));
    return (gw_stretch){time, time};
}
