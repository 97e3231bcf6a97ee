/* A piecewise-linear curve through noisy readings of one clock's offset. */
#ifndef GW_MERGE_CLOCK_CURVE_H
#define GW_MERGE_CLOCK_CURVE_H

#include <stdbool.h>

#include "base/number.h"
#include "base/select.h"
#include "base/vector.h"

/* The stated limit on which the bounds rest: no clock gains or loses more than 250 ppm on the
 * reference. That is two crystals of 100 ppm that err in opposite ways, and a margin. */
#define GW_CLOCK_DRIFT_LIMIT 250e-6

/* How fast a drift is expected to change, per nanosecond: 1 ppm a second. Only the estimate uses
 * it, to tell a bend from a stray reading. */
#define GW_CLOCK_WANDER 1e-15

/* The most that an offset can change between two stamps, rounded up. */
static inline int64_t gw_clock_drift_between(int64_t a, int64_t b)
{
    return (int64_t)((double)(a > b ? a - b : b - a) * GW_CLOCK_DRIFT_LIMIT) + 1;
}

typedef struct {
    int64_t time, value;
} gw_point;

/* In order of time. */
typedef GW_VEC(gw_point) gw_points;

typedef struct {
    gw_points knots; /* one for a constant; the caller frees its items */
    int64_t scatter; /* of the readings around it, close to their standard deviation */
} gw_curve;

/* Follows the densest cluster of one or more readings, or the lower of two. The curve is a constant
 * unless `must_drift` is set or a drift explains them markedly better. */
gw_curve gw_curve_fit(const gw_points *readings, bool must_drift);

/* Changes the sign of every value. */
static inline void gw_points_mirror(gw_points *points)
{
    GW_EACH (point, points)
        point->value = -point->value;
}

/* The value at a time; the outer segments continue. `cursor` starts at 0 and serves one ascending
 * run of times. */
int64_t gw_curve_at(const gw_points *knots, int64_t time, size_t *cursor);

/* The least-squares curve through one or more points, as bent as they justify. */
gw_points gw_spline_fit(const gw_points *points);

#endif
