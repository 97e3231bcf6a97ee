#include "analysis/statistics.h"

#include "base/search.h"

static int compare_numbers(const void *a, const void *b)
{
    return gw_compare(*(const int64_t *)a, *(const int64_t *)b);
}

void gw_sort_numbers(int64_t *values, size_t count)
{
    gw_sort_mostly_sorted(values, count, sizeof *values, compare_numbers);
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

void gw_sort_mostly_sorted(void *items, size_t count, size_t size,
                           int (*compare)(const void *, const void *))
{
    size_t sorted = 1;
    while (sorted < count &&
           compare((char *)items + (sorted - 1) * size, (char *)items + sorted * size) <= 0)
        sorted++;
    if (sorted < count)
        qsort(items, count, size, compare);
}

int64_t gw_median(int64_t *values, size_t count)
{
    if (count == 0)
        return GW_NULL;
    int64_t upper = gw_select(values, count, count / 2), lower = count % 2 ? upper : values[0];
    for (size_t i = 1; count % 2 == 0 && i < count / 2; i++)
        lower = gw_max(lower, values[i]);
    return lower + gw_scale(upper - lower, 0.5);
}

size_t gw_count_below(const int64_t *sorted, size_t count, int64_t value)
{
    return GW_SKIP_WHILE(i, 0, count, sorted[i] < value);
}
