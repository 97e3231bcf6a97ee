/* Reduces a track to the few knots that the run file keeps. Between two knots the offset is linear,
 * and the bounds hold at every instant when read as linear too. */
#include "merge/clock/solver.h"

enum {
    STRETCHES = 32, /* with bounds of their own, so that one long silence loosens only its own */
    COARSE = 500,   /* nanoseconds of an estimate that are not worth a knot */
    TOLERANCE = 2,  /* nanoseconds by which the knots may miss an observation's offset */
};

typedef GW_VEC(gw_clock_knot_row) knot_list;

static double slope_between(const gw_observation *from, const gw_observation *to, int64_t extra)
{
    return (double)(to->offset + extra - from->offset) / (double)gw_max(to->time - from->time, 1);
}

/* The furthest observation up to `most` that a straight line from `first` reaches. */
static size_t segment_end(const gw_clock_track *track, size_t first, size_t most, int64_t tolerance)
{
    const gw_observation *from = &track->observations[first];
    double least_slope = -1, most_slope = 1;
    size_t last = first + 1;
    for (size_t i = first + 1; i < track->count && i <= most; i++) {
        const gw_observation *to = &track->observations[i];
        double slope = slope_between(from, to, 0);
        if (slope < least_slope || slope > most_slope)
            break;
        last = i;
        double low = slope_between(from, to, -tolerance), high = slope_between(from, to, tolerance);
        least_slope = low > least_slope ? low : least_slope;
        most_slope = high < most_slope ? high : most_slope;
    }
    return last;
}

void gw_clock_straighten(gw_clock_track *track)
{
    for (size_t first = 0, last; first + 1 < track->count; first = last) {
        last = segment_end(track, first, track->count, COARSE);
        gw_observation *from = &track->observations[first];
        double slope = slope_between(from, &track->observations[last], 0);
        for (gw_observation *observation = from + 1; observation < track->observations + last;
             observation++)
            observation->offset =
                from->offset + (int64_t)(slope * (double)(observation->time - from->time));
    }
}

/* The worst bound at any instant from one observation to another. Between neighbours, the truth can
 * run away from both at the drift limit, and is furthest where the two runs meet. */
static int64_t worst_bound(const gw_clock_track *track, const int64_t *bounds, size_t first,
                           size_t last)
{
    if (!bounds || bounds[first] == GW_UNBOUNDED)
        return GW_NULL;
    int64_t worst = bounds[first];
    for (size_t i = first + 1; i <= last; i++) {
        int64_t drift =
            gw_clock_drift_between(track->observations[i - 1].time, track->observations[i].time);
        worst = gw_max(worst, gw_max(bounds[i - 1], bounds[i]) + drift / 2);
    }
    return worst + 2 * (int64_t)TOLERANCE;
}

static void widen(int64_t *bound, int64_t by)
{
    if (*bound != GW_NULL)
        *bound += by;
}

/* A knot at a stamp before the first observation or after the last, where the drift carries on. */
static gw_clock_knot_row extend(gw_clock_knot_row edge, const gw_clock_knot_row *inner, int64_t raw)
{
    int64_t most = gw_clock_drift_between(edge.raw, raw), change = 0;
    if (inner->raw != edge.raw)
        change = (int64_t)((double)(edge.offset - inner->offset) / (double)(edge.raw - inner->raw) *
                           (double)(raw - edge.raw));
    change = gw_max(-most, gw_min(most, change));
    edge.raw = raw;
    edge.offset += change;
    widen(&edge.below, most + change);
    widen(&edge.above, most - change);
    return edge;
}

/* The knot whose distance from an edge makes a fair baseline for reaching `raw`. */
static const gw_clock_knot_row *baseline(const knot_list *knots, size_t edge, int64_t raw)
{
    const gw_clock_knot_row *from = &knots->items[edge], *inner = from;
    for (size_t i = 1; i < knots->count && llabs(inner->raw - from->raw) < llabs(raw - from->raw);
         i++)
        inner = edge ? from - i : from + i;
    return inner;
}

static knot_list knots_at_observations(const gw_clock_track *track, const int64_t *below,
                                       const int64_t *above)
{
    size_t stride = track->count / STRETCHES + 4;
    knot_list knots = {0};
    gw_push(&knots,
            (gw_clock_knot_row){0, track->observations[0].time, track->observations[0].offset,
                                worst_bound(track, below, 0, 0), worst_bound(track, above, 0, 0)});
    for (size_t first = 0, last; first + 1 < track->count; first = last) {
        last = segment_end(track, first, first + stride, TOLERANCE);
        gw_clock_knot_row knot = {
            0, track->observations[last].time, track->observations[last].offset,
            worst_bound(track, below, first, last), worst_bound(track, above, first, last)};
        gw_clock_knot_row *previous = &knots.items[knots.count - 1];
        previous->below = gw_max(previous->below, knot.below);
        previous->above = gw_max(previous->above, knot.above);
        if (knot.raw > previous->raw)
            gw_push(&knots, knot);
    }
    return knots;
}

static void cover(gw_clock_row *summary, const gw_clock_knot_row *knot)
{
    summary->below = gw_max(summary->below, knot->below);
    summary->above = gw_max(summary->above, knot->above);
}

void gw_clock_make_knots(gw_clock_model *model, const gw_clock_track *track,
                         const gw_clock_input *input, const int64_t *below, const int64_t *above)
{
    knot_list inner = knots_at_observations(track, below, above), knots = {0};
    size_t end = inner.count - 1;
    gw_clock_knot_row head = inner.items[0], tail = inner.items[end];
    int64_t first = gw_known_or(input->first, head.raw), last = gw_known_or(input->last, tail.raw);
    int64_t middle = first + (last - first) / 2;
    const gw_clock_knot_row *after_head = baseline(&inner, 0, first);
    const gw_clock_knot_row *before_tail = baseline(&inner, end, last);
    model->summary.below = model->summary.above = GW_NULL;
    if (first < head.raw)
        gw_push(&knots, extend(head, after_head, first));
    GW_EACH (knot, &inner) {
        gw_push(&knots, *knot);
        cover(&model->summary, knot);
    }
    if (last > tail.raw)
        gw_push(&knots, extend(tail, before_tail, last));
    if (middle < head.raw || middle > tail.raw) {
        gw_clock_knot_row outside = middle < head.raw ? extend(head, after_head, middle)
                                                      : extend(tail, before_tail, middle);
        cover(&model->summary, &outside);
    }
    free(inner.items);
    model->knots = knots.items;
    model->knot_count = knots.count;
    model->summary.offset = gw_clock_align(model, middle) - middle;
}
