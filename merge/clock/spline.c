/* Least-squares B-splines, with the number of pieces chosen by cross-validation. They are cubic
 * because each host of a chain inherits its neighbour's error, and a cubic follows a wandering
 * clock with far fewer pieces, so that each piece averages more readings. */
#include "merge/clock/curve.h"

enum {
    CUBIC = 4, /* its order: the B-splines that meet in one piece */
    LINEAR = 2,
    KNOT_SPACING = 250000000, /* a clock is straight for this long */
};

/* Mean squared residuals, in ns^2: one too small to improve on, and one that may be a bend. */
static const double exact_fit = 100, loose_fit = 9e6;

typedef GW_VEC(double) numbers;

/* A row of the banded normal equations, from the diagonal rightwards. */
typedef struct {
    double band[CUBIC];
    double right; /* in the end, the unknown */
} equation;

/* The B-splines that are not zero at one point. */
typedef struct {
    double weights[CUBIC];
    size_t first;
} basis;

/* The degrees of freedom that each unknown counts as. At 1, cross-validation would follow the
 * error that the neighbour passed on; where points allow it, the fit is much stiffer. */
static double unknown_cost(size_t points)
{
    return points > 100 ? 4 : points > 35 ? (double)points / 25 : 1.4;
}

/* Pieces hold equally many points, and end on both sides of a long gap. The outer breaks repeat. */
static numbers choose_breaks(const gw_points *points, size_t pieces, size_t order)
{
    const gw_point *all = points->items;
    size_t last = points->count - 1, previous = 0, next = 1;
    int64_t long_gap = (all[last].time - all[0].time) / (int64_t)pieces;
    numbers breaks = {0};
    for (size_t i = 0; i < order; i++)
        gw_push(&breaks, 0);
    for (size_t i = 1; i < last; i++) {
        bool due = i * pieces >= next * last;
        next += due;
        if ((due || all[i].time - all[i - 1].time > long_gap ||
             all[i + 1].time - all[i].time > long_gap) &&
            all[i].time > all[previous].time && all[i].time < all[last].time) {
            gw_push(&breaks, (double)(all[i].time - all[0].time));
            previous = i;
        }
    }
    for (size_t i = 0; i < order; i++)
        gw_push(&breaks, (double)(all[last].time - all[0].time));
    return breaks;
}

/* De Boor's recurrence, for a time in the piece that begins at `*from`. */
static void weigh(const double *from, double time, size_t order, double *weights)
{
    weights[0] = 1;
    for (size_t degree = 1; degree < order; degree++) {
        double carried = 0;
        for (size_t i = 0; i < degree; i++) {
            double right = from[i + 1] - time, left = time - *(from + i + 1 - degree);
            double share = weights[i] / (left + right);
            weights[i] = carried + right * share;
            carried = left * share;
        }
        weights[degree] = carried;
    }
}

static void solve(equation *rows, size_t count, size_t order)
{
    for (size_t k = 0; k < count; k++) {
        rows[k].band[0] += 1e-12; /* for an unknown that no point decides */
        for (size_t i = 1; i < order && k + i < count; i++) {
            double factor = rows[k].band[i] / rows[k].band[0];
            for (size_t j = i; j < order; j++)
                rows[k + i].band[j - i] -= factor * rows[k].band[j];
            rows[k + i].right -= factor * rows[k].right;
        }
    }
    for (size_t k = count; k-- > 0;) {
        for (size_t i = 1; i < order && k + i < count; i++)
            rows[k].right -= rows[k].band[i] * rows[k + i].right;
        rows[k].right /= rows[k].band[0];
    }
}

/* Fills `fitted` with the spline's value at each point, less the first point's value. Returns the
 * estimated mean squared error of prediction, or -1 if there are too few points. */
static double fit(const gw_points *points, size_t pieces, size_t order, double *fitted)
{
    const gw_point *all = points->items;
    numbers breaks = choose_breaks(points, pieces, order);
    size_t count = points->count, unknowns = breaks.count - order, first = 0;
    double freedom = 1 - unknown_cost(count) * (double)unknowns / (double)count, squares = 0;
    if (freedom <= 0) {
        free(breaks.items);
        return -1;
    }
    equation *rows = gw_allocate(unknowns, sizeof *rows);
    basis *bases = gw_reallocate(NULL, count, sizeof *bases);
    for (size_t p = 0; p < count; p++) {
        double time = (double)(all[p].time - all[0].time), *weights = bases[p].weights;
        while (first + order < unknowns && time >= breaks.items[first + order])
            first++;
        bases[p].first = first;
        weigh(breaks.items + first + order - 1, time, order, weights);
        for (size_t i = 0; i < order; i++) {
            for (size_t j = i; j < order; j++)
                rows[first + i].band[j - i] += weights[i] * weights[j];
            rows[first + i].right += weights[i] * (double)(all[p].value - all[0].value);
        }
    }
    solve(rows, unknowns, order);
    for (size_t p = 0; p < count; p++) {
        fitted[p] = 0;
        for (size_t i = 0; i < order; i++)
            fitted[p] += bases[p].weights[i] * rows[bases[p].first + i].right;
        double residual = (double)(all[p].value - all[0].value) - fitted[p];
        squares += residual * residual;
    }
    free(bases);
    free(rows);
    free(breaks.items);
    return squares / (double)count / (freedom * freedom);
}

/* The fitted values of the best spline. NULL if the points are best joined up: they are too few, or
 * so far apart that the clock bends between them. */
static double *best_fit(const gw_points *points)
{
    size_t count = points->count, best_pieces = 0;
    int64_t span = points->items[count - 1].time - points->items[0].time;
    if (span == 0 || count <= LINEAR)
        return NULL;
    double *best = gw_allocate(count, sizeof *best), *trial = gw_allocate(count, sizeof *trial);
    double best_score = fit(points, 1, LINEAR, best);
    int worse = 0;
    for (size_t pieces = 1; pieces <= count / 2 && span / (int64_t)pieces > KNOT_SPACING &&
                            best_score > exact_fit && worse < 3;
         pieces += pieces * 3 / 4 + 1) {
        double score = fit(points, pieces, CUBIC, trial), *spare = best;
        if (score < 0 || score >= best_score) {
            worse += best_score < loose_fit;
            continue;
        }
        best = trial;
        trial = spare;
        best_score = score;
        best_pieces = pieces;
        worse = 0;
    }
    free(trial);
    bool cramped = 3 * unknown_cost(count) * (double)best_pieces + 5 >= (double)count;
    if (best_score < loose_fit || !cramped || span < 4 * (int64_t)KNOT_SPACING)
        return best;
    free(best);
    return NULL;
}

gw_points gw_spline_fit(const gw_points *points)
{
    const gw_point *all = points->items;
    double *fitted = best_fit(points);
    gw_points knots = {0};
    for (size_t i = 0; i < points->count; i++) {
        gw_point knot = {all[i].time, fitted ? all[0].value + (int64_t)fitted[i] : all[i].value};
        /* A knot too near the one before it gives way to the next. */
        if (knots.count > 1 &&
            knots.items[knots.count - 1].time - knots.items[knots.count - 2].time < KNOT_SPACING &&
            knot.time - knots.items[knots.count - 1].time < KNOT_SPACING)
            knots.count--;
        if (!knots.count || knot.time > knots.items[knots.count - 1].time)
            gw_push(&knots, knot);
    }
    free(fitted);
    return knots;
}

int64_t gw_curve_at(const gw_points *knots, int64_t time, size_t *cursor)
{
    if (knots->count == 1)
        return knots->items[0].value;
    while (*cursor + 2 < knots->count && time > knots->items[*cursor + 1].time)
        ++*cursor;
    const gw_point *from = knots->items + *cursor, *to = from + 1;
    double slope = (double)(to->value - from->value) / (double)(to->time - from->time);
    int64_t change = (int64_t)(slope * (double)(time - from->time));
    if (time >= from->time && time <= to->time)
        return from->value + change;
    const gw_point *edge = time < from->time ? from : to;
    int64_t limit = gw_clock_drift_between(time, edge->time);
    return gw_max(edge->value - limit, gw_min(edge->value + limit, from->value + change));
}
