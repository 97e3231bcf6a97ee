/* Order statistics of plain arrays, and counting by key. */
#ifndef GW_ANALYSIS_STATISTICS_H
#define GW_ANALYSIS_STATISTICS_H

#include <math.h>

#include "base/number.h"
#include "base/select.h"
#include "base/vector.h"

typedef GW_VEC(int64_t) gw_numbers;

void gw_sort_numbers(int64_t *values, size_t count);

/* Of sorted values, interpolated; GW_NULL if there are none. */
int64_t gw_quantile(const int64_t *sorted, size_t count, double fraction);

/* gw_sort(), at the cost of one pass where the items are nearly in order. */
void gw_sort_mostly_sorted(void *items, size_t count, size_t size,
                           int (*compare)(const void *, const void *));

/* It reorders the values; GW_NULL if there are none. */
int64_t gw_median(int64_t *values, size_t count);

/* How many of the sorted values are less than `value`. */
size_t gw_count_below(const int64_t *sorted, size_t count, int64_t value);

/* NaN unless both are known and the divisor is positive. */
static inline double gw_ratio(int64_t value, int64_t divisor)
{
    return value != GW_NULL && divisor > 0 ? (double)value / (double)divisor : NAN;
}

static inline int64_t gw_scale(int64_t value, double factor)
{
    return llrint((double)value * factor);
}

/* A size's number of binary digits, by which like sizes are grouped; 0 if it is unknown. */
static inline uint64_t gw_magnitude(int64_t size)
{
    return size > 0 ? 64 - (uint64_t)__builtin_clzll((uint64_t)size) : 0;
}

/* Adds the key to a set, and tells whether it was missing. */
static inline bool gw_set_add(gw_map *set, uint64_t key)
{
    size_t known = set->count;
    return gw_map_number(set, key) == known;
}

#endif
