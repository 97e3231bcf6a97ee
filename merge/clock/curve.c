/* Makes the spline robust: thins the readings, drops strays, and prefers a constant. */
#include "merge/clock/curve.h"

enum {
    MOST_IN_BLOCK = 32,
    BLOCK_TIME = 50000000,
    REACH = 4,          /* neighbours on each side that judge a point */
    MOST_SAMPLED = 256, /* readings that locate a cluster */
    JITTER = 20000,     /* clusters this close are a network's noise, and best averaged */
    RESOLUTION = 500,   /* differences below this many nanoseconds mean nothing */
};

static void sort_few(int64_t *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        int64_t value = values[i];
        size_t j = i;
        for (; j > 0 && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
}

static int64_t median_of_few(int64_t *values, size_t count)
{
    sort_few(values, count);
    int64_t lower = values[(count - 1) / 2];
    return lower + (values[count / 2] - lower) / 2;
}

typedef struct {
    gw_point centre;
    int64_t width; /* of its densest part; about one standard deviation */
} cluster;

/* A rank that arrives last leaves some kinds of collective early, which splits the readings in two
 * and would pull a median aside. The densest two fifths lie where the ends do coincide. A separate,
 * higher cluster must be twice as dense to win. */
static cluster densest_cluster(const gw_point *points, size_t count)
{
    int64_t values[MOST_SAMPLED] = {0};
    size_t sampled = count < MOST_SAMPLED ? count : MOST_SAMPLED;
    for (size_t i = 0; i < sampled; i++) {
        /* An uneven stride, so that it cannot fall in step with the job. */
        size_t first = i * count / sampled, choices = (i + 1) * count / sampled - first;
        values[i] = points[first + (i * 2654435761U >> 8) % choices].value;
    }
    sort_few(values, sampled);
    size_t reach = sampled < 8 ? sampled / 2 : sampled * 2 / 5, best = 0;
    for (size_t i = 1; i + reach < sampled; i++)
        if (values[i + reach] - values[i] <
            (values[best + reach] - values[best]) / (i > best + reach / 2 ? 2 : 1))
            best = i;
    cluster found = {{points[0].time, values[best + reach / 2]},
                     values[best + reach] - values[best]};
    int64_t radius = 2 * (found.width + RESOLUTION) + gw_min(2 * found.width, JITTER);
    for (int round = 0; round < 2; round++) {
        double time = 0, value = 0, members = 0;
        for (const gw_point *point = points; point < points + count; point++) {
            if (llabs(point->value - found.centre.value) > radius)
                continue;
            time += (double)(point->time - found.centre.time);
            value += (double)(point->value - found.centre.value);
            members++;
        }
        if (members > 0) {
            found.centre.time += (int64_t)(time / members);
            found.centre.value += (int64_t)(value / members);
        }
    }
    return found;
}

/* One point for each run of readings too short for drift to matter. */
static gw_points thin(const gw_points *readings)
{
    const gw_point *all = readings->items;
    size_t most = (size_t)gw_min(MOST_IN_BLOCK, (int64_t)readings->count / 16 + 1);
    gw_points points = {0};
    for (size_t first = 0, count; first < readings->count; first += count) {
        for (count = 1; count < most && first + count < readings->count; count++)
            if (all[first + count].time - all[first].time > BLOCK_TIME)
                break;
        /* Two readings cannot outvote each other. */
        count = count < 3 ? 1 : count;
        gw_push(&points, count == 1 ? all[first] : densest_cluster(all + first, count).centre);
    }
    return points;
}

/* How far a point lies from the line that most of its 2 x REACH neighbours agree on. */
static int64_t deviation(const gw_point *window, size_t count, const gw_point *point)
{
    const double scale = 1e12, steepest = GW_CLOCK_DRIFT_LIMIT * scale;
    int64_t values[2 * REACH + 1] = {0};
    for (size_t i = 0; i + 1 < count; i++) {
        double slope = scale * (double)(window[i + 1].value - window[i].value) /
                       (double)(window[i + 1].time - window[i].time + 1);
        values[i] = (int64_t)(slope > steepest ? steepest : slope < -steepest ? -steepest : slope);
    }
    double slope = (double)median_of_few(values, count - 1) / scale;
    for (size_t i = 0; i < count; i++)
        values[i] = window[i].value - point->value -
                    (int64_t)(slope * (double)(window[i].time - point->time));
    return llabs(median_of_few(values, count));
}

static void drop_strays(gw_points *points)
{
    size_t count = points->count, size = count < 2 * REACH + 1 ? count : 2 * REACH + 1, kept = 0;
    if (count < 3)
        return;
    int64_t *excess = gw_allocate(2 * count, sizeof *excess), *deviations = excess + count;
    for (size_t i = 0; i < count; i++) {
        size_t first = (size_t)gw_min(gw_max((int64_t)i - REACH, 0), (int64_t)(count - size));
        const gw_point *window = points->items + first, *point = points->items + i;
        int64_t far = gw_max(point->time - window->time, window[size - 1].time - point->time);
        double bend = GW_CLOCK_WANDER * (double)far * (double)far / 2;
        double most = (double)gw_clock_drift_between(0, far);
        deviations[i] = deviation(window, size, point);
        excess[i] = deviations[i] - (int64_t)(bend < most ? bend : most);
    }
    int64_t usual = gw_select(deviations, count, count / 2) + RESOLUTION;
    for (size_t i = 0; i < count; i++)
        if (excess[i] / 6 <= usual)
            points->items[kept++] = points->items[i];
    points->count = kept;
    free(excess);
}

/* Moves a shape onto the densest cluster of the readings. `misfit` gets the mean distance of the
 * nearer three quarters. */
static gw_curve centre_on(gw_points knots, const gw_points *readings, double *misfit)
{
    size_t count = readings->count, cursor = 0, nearer = count - count / 4;
    gw_point *residuals = gw_allocate(count, sizeof *residuals);
    int64_t *distances = gw_allocate(count, sizeof *distances);
    for (size_t i = 0; i < count; i++) {
        const gw_point *reading = &readings->items[i];
        residuals[i].value = reading->value - gw_curve_at(&knots, reading->time, &cursor);
    }
    cluster found = densest_cluster(residuals, count);
    GW_EACH (knot, &knots)
        knot->value += found.centre.value;
    for (size_t i = 0; i < count; i++)
        distances[i] = llabs(residuals[i].value - found.centre.value);
    gw_select(distances, count, nearer - 1);
    *misfit = 0;
    for (size_t i = 0; i < nearer; i++)
        *misfit += (double)distances[i] / (double)nearer;
    free(distances);
    free(residuals);
    return (gw_curve){knots, found.width};
}

/* Chance alone lets a drift take a share of the misfit, more so with few readings. */
static bool markedly_better(double drifting, double constant, size_t readings)
{
    double gain = 1 - (drifting + RESOLUTION) / (constant + RESOLUTION);
    return gain > 0 && gain * gain * (double)readings > 3.5;
}

gw_curve gw_curve_fit(const gw_points *readings, bool must_drift)
{
    double constant_misfit, drifting_misfit;
    gw_points level = {0}, points = thin(readings);
    gw_push(&level, readings->items[0]);
    gw_curve constant = centre_on(level, readings, &constant_misfit);
    drop_strays(&points);
    gw_curve drifting = centre_on(gw_spline_fit(&points), readings, &drifting_misfit);
    free(points.items);
    bool drifts = must_drift || markedly_better(drifting_misfit, constant_misfit, readings->count);
    free(drifts ? constant.knots.items : drifting.knots.items);
    return drifts ? drifting : constant;
}
