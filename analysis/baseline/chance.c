/* Under shuffling, a rank's sum is one of independent draws, one from each block. Chernoff's bound
 * then limits the chance of a sum as large, for any noise and without drawing anything. */
#include "analysis/baseline/chance.h"

#include "analysis/policy.h"

/* The bound is the least over a scale, which is tried in these powers of the square root of 2. */
enum {
    LEAST_POWER = -8,
    MOST_POWER = 16
};

/* Each time less its block's median of the reference ranks, or of all if that is NULL. Values are
 * clipped to what most blocks stay within, so that one long hiccup hides no steady lateness, and
 * are given in units of that. */
static double *deviations(const int64_t *times, size_t blocks, size_t ranks, const bool *reference)
{
    double *all = gw_allocate(blocks * ranks, sizeof *all);
    int64_t *some = gw_allocate(ranks, sizeof *some), *widest = gw_allocate(blocks, sizeof *widest);
    for (size_t block = 0; block < blocks; block++) {
        const int64_t *row = times + block * ranks;
        size_t count = 0;
        for (size_t rank = 0; rank < ranks; rank++)
            if (!reference || reference[rank])
                some[count++] = row[rank];
        int64_t median = gw_median(some, count);
        for (size_t rank = 0; rank < ranks; rank++) {
            all[block * ranks + rank] = (double)(row[rank] - median);
            widest[block] = gw_max(widest[block], llabs(row[rank] - median));
        }
    }
    size_t place = (size_t)(gw_policy.nearly_always * (double)(blocks - 1));
    double limit = (double)gw_max(1, gw_select(widest, blocks, place));
    for (size_t i = 0; i < blocks * ranks; i++)
        all[i] = fmax(-1, fmin(1, all[i] / limit));
    free(some);
    free(widest);
    return all;
}

/* The least sum that shuffling would hardly give. `sign` is -1 for the quick side. */
static double unlikely_sum(const double *values, size_t blocks, size_t ranks, double sign,
                           size_t tests)
{
    double least = INFINITY;
    for (int power = LEAST_POWER; power <= MOST_POWER; power++) {
        double scale = exp2(power / 2.0), log_bound = log((double)tests / gw_policy.false_alarm);
        for (const double *row = values; row < values + blocks * ranks; row += ranks) {
            double sum = 0;
            for (size_t rank = 0; rank < ranks; rank++)
                sum += exp(scale * sign * row[rank]);
            log_bound += log(sum / (double)ranks);
        }
        least = fmin(least, log_bound / scale);
    }
    return least;
}

void gw_test_ranks(const int64_t *times, size_t blocks, size_t ranks, const bool *in_reference,
                   size_t tests, gw_standout *results)
{
    double *centred = deviations(times, blocks, ranks, NULL);
    double *excess = deviations(times, blocks, ranks, in_reference);
    double late = unlikely_sum(centred, blocks, ranks, 1, tests);
    double quick = unlikely_sum(centred, blocks, ranks, -1, tests);
    for (size_t rank = 0; rank < ranks; rank++) {
        double sum = 0, mean = 0, squares = 0;
        for (size_t block = 0; block < blocks; block++) {
            double value = excess[block * ranks + rank];
            sum += centred[block * ranks + rank];
            mean += value / (double)blocks;
            squares += value * value / (double)blocks;
        }
        double error = sqrt(fmax(0, squares - mean * mean) / fmax(1, (double)blocks - 1));
        results[rank] = (gw_standout){sum > late, -sum > quick,
                                      blocks > 1 && mean > gw_policy.standard_errors * error};
    }
    free(centred);
    free(excess);
}
