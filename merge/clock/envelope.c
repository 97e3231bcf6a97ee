/* The curve along the tightest of a clock's one-sided limits: the messages that were waited for.
 * Here limits are turned so that a larger value is a tighter one. */
#include "merge/clock/solver.h"

enum {
    MOST_IN_BLOCK = 64,
    BLOCK_TIME = 500000000,
    REACH = 64,         /* limits on each side that may second one */
    MOST_SECONDERS = 8, /* of those, how many are tried */
    NEAR = 20000,       /* nanoseconds by which a seconder may differ */
    JITTER = 2000,      /* of a message's flight */
};

/* Whether `point` says less than `other` does, once drift is allowed for. */
static bool is_looser(const gw_point *point, const gw_point *other, int64_t margin)
{
    return point->value + margin < other->value - gw_clock_drift_between(point->time, other->time);
}

/* How far a point lies below the line through two others, or above it if negative, beyond what a
 * clock bends. */
static double sag(const gw_point *point, const gw_point *a, const gw_point *b)
{
    double to_a = (double)(a->time - point->time), to_b = (double)(b->time - point->time);
    double below = (double)(a->value - point->value), bend = GW_CLOCK_WANDER * to_a * to_b / 2;
    if (a->time != b->time)
        below -= (double)(b->value - a->value) * to_a / (to_b - to_a);
    bend = bend < 0 ? -bend : bend;
    return below > bend ? below - bend : below < -bend ? below + bend : 0;
}

/* Two limits that lie close together, and far to one side of a point, can aim anywhere. */
static bool line_up(const gw_point *point, const gw_point *near, const gw_point *far)
{
    double below = sag(point, near, far);
    return below < NEAR && below > -NEAR &&
           llabs(far->time - near->time) >= llabs(near->time - point->time) * 3 / 4;
}

/* A bad stamp can be tighter than all around it, and would hide them; but it stands alone, while
 * sound limits line up with others. */
static bool is_seconded(const gw_points *limits, size_t index)
{
    const gw_point *all = limits->items, *point = all + index, *seconders[MOST_SECONDERS];
    int64_t spacing = (all[limits->count - 1].time - all->time) / (int64_t)limits->count;
    int64_t horizon = gw_max(8 * (int64_t)BLOCK_TIME, 5 * spacing);
    size_t found = 0;
    for (size_t step = 2; step / 2 <= REACH && found < MOST_SECONDERS; step++) {
        size_t at = step % 2 ? index + step / 2 : index - step / 2; /* wraps below 0 */
        if (at >= limits->count || llabs(all[at].time - point->time) > horizon ||
            is_looser(point, all + at, NEAR) || is_looser(all + at, point, NEAR))
            continue;
        for (size_t i = 0; i < found; i++)
            if (line_up(point, seconders[i], all + at))
                return true;
        seconders[found++] = all + at;
    }
    return false;
}

static void add_to_hull(gw_points *hull, const gw_point *point)
{
    while (hull->count > 0) {
        const gw_point *last = &hull->items[hull->count - 1];
        if (is_looser(point, last, JITTER))
            return;
        if (!is_looser(last, point, JITTER) &&
            (hull->count < 2 || sag(last, last - 1, point) < JITTER))
            break;
        hull->count--;
    }
    gw_push(hull, *point);
}

static gw_points find_hull(const gw_points *limits, bool seconded_only)
{
    const gw_point *all = limits->items;
    size_t most = (size_t)gw_min(MOST_IN_BLOCK, (int64_t)limits->count / 64 + 1);
    gw_points hull = {0};
    for (size_t first = 0, i = 0; first < limits->count; first = i) {
        const gw_point *best = NULL;
        for (; i < limits->count && i - first < most && all[i].time - all[first].time < BLOCK_TIME;
             i++)
            if ((!best || all[i].value > best->value) && (!seconded_only || is_seconded(limits, i)))
                best = &all[i];
        if (best)
            add_to_hull(&hull, best);
    }
    return hull;
}

/* A view without the loose limits at the ends, which have no neighbour beyond them to sag from. */
static gw_points trim(gw_points hull)
{
    for (; hull.count > MOST_SECONDERS && sag(hull.items, hull.items + 2, hull.items + 4) > JITTER;
         hull.count--)
        hull.items++;
    for (const gw_point *last = hull.items + hull.count - 1;
         hull.count > MOST_SECONDERS && sag(last, last - 2, last - 4) > JITTER; last--)
        hull.count--;
    return hull;
}

gw_curve gw_clock_envelope(const gw_points *limits, int side, bool must_drift)
{
    gw_points turned = {0};
    for (size_t i = 0; i < limits->count; i++)
        gw_push(&turned, (gw_point){limits->items[i].time, side * limits->items[i].value});
    gw_points hull = find_hull(&turned, limits->count > MOST_SECONDERS);
    if (!hull.count)
        hull = find_hull(&turned, false);
    gw_points trimmed = trim(hull);
    gw_curve curve = gw_curve_fit(&trimmed, must_drift);
    GW_EACH (knot, &curve.knots)
        knot->value *= side;
    free(hull.items);
    free(turned.items);
    return curve;
}
