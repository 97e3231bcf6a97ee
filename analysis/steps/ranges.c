/* Steps from the program's own ranges. */
#include "analysis/policy.h"
#include "analysis/steps/sequence.h"
#include "base/search.h"

typedef struct {
    const gw_range_family *family;
    gw_numbers cuts;
    int64_t inside, open; /* items in its ranges, and the time of the ranges that hold any */
    gw_stretch span;
} candidate;

static size_t issued_before(const gw_sequence *sequence, int64_t time)
{
    return GW_SKIP_WHILE(i, 0, sequence->count, sequence->items[i].issued < time);
}

static candidate measure(const gw_sequence *sequence, const gw_range_family *family)
{
    candidate found = {.family = family};
    GW_EACH (range, &family->instances) {
        size_t first = issued_before(sequence, range->start);
        size_t after = issued_before(sequence, range->end);
        if (after <= first)
            continue;
        found.span = (gw_stretch){found.cuts.count ? found.span.start : range->start, range->end};
        found.inside += (int64_t)(after - first);
        found.open += range->end - range->start;
        gw_push(&found.cuts, (int64_t)after - 1);
    }
    return found;
}

/* A family marks steps if most items are issued inside it, and if it is named like a step or leaves
 * little time between its ranges. */
static bool marks_steps(const candidate *c, size_t items)
{
    return (int64_t)c->cuts.count >= gw_policy.fewest_steps && c->inside * 2 >= (int64_t)items &&
           (c->family->named_like_a_step ||
            gw_ratio(c->open, c->span.end - c->span.start) >= gw_policy.ranges_fill);
}

static bool is_better(const candidate *a, const candidate *b)
{
    if (a->family->named_like_a_step != b->family->named_like_a_step)
        return a->family->named_like_a_step;
    return a->inside != b->inside ? a->inside > b->inside : a->cuts.count > b->cuts.count;
}

const gw_range_family *gw_cut_by_ranges(const gw_sequence *sequence, const gw_marks *marks,
                                        gw_numbers *cuts)
{
    candidate best = {0};
    GW_EACH (family, &marks->ranges) {
        candidate next = measure(sequence, family);
        bool wins =
            marks_steps(&next, sequence->count) && (!best.family || is_better(&next, &best));
        free(wins ? best.cuts.items : next.cuts.items);
        best = wins ? next : best;
    }
    *cuts = best.cuts;
    return best.family;
}
