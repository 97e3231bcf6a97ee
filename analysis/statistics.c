#include "analysis/statistics.h"

#include <string.h>

#include "base/search.h"

enum {
    LARGEST_ITEM = 128,
    MOVES_FOR_AN_ITEM = 4,
};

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

/* Insertion, for as long as that moves no more than a few items for each one. */
void gw_sort_mostly_sorted(void *items, size_t count, size_t size,
                           int (*compare)(const void *, const void *))
{
    char *all = items, held[LARGEST_ITEM];
    size_t moved = 0;
    for (size_t next = 1; next < count; next++) {
        size_t at = next;
        while (at > 0 && compare(all + (at - 1) * size, all + next * size) > 0)
            at--;
        if (at == next)
            continue;
        moved += next - at;
        if (size > sizeof held || moved > MOVES_FOR_AN_ITEM * (next + LARGEST_ITEM)) {
            qsort(items, count, size, compare);
            return;
        }
        memcpy(held, all + next * size, size);
        memmove(all + (at + 1) * size, all + at * size, (next - at) * size);
        memcpy(all + at * size, held, size);
    }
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
