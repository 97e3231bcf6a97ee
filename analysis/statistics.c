#include "analysis/statistics.h"

#include "base/search.h"

static int compare_numbers(const void *a, const void *b)
{
    return gw_compare(*(const int64_t *)a, *(const int64_t *)b);
}

void gw_sort_numbers(int64_t *values, size_t count)
{
    gw_sort(values, count, sizeof *values, compare_numbers);
}

int64_t gw_quantile(const int64_t *sorted, size_t count, double fraction)
{
    if (count == 0)
        return GW_NULL;
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + gw_scale(sorted[below + 1] - sorted[below], place - (double)below);
}

int64_t gw_median(int64_t *values, size_t count)
{
    gw_sort_numbers(values, count);
    return gw_quantile(values, count, 0.5);
}

int64_t gw_median_of_others(const int64_t *sorted, size_t count, int64_t own)
{
    size_t low = (count - 2) / 2, high = (count - 1) / 2;
    int64_t a = sorted[low + (sorted[low] >= own)], b = sorted[high + (sorted[high] >= own)];
    return a + (b - a) / 2;
}

size_t gw_count_below(const int64_t *sorted, size_t count, int64_t value)
{
    return GW_SKIP_WHILE(i, 0, count, sorted[i] < value);
}
