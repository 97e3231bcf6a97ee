#include "analysis/stretches.h"

#include "base/search.h"

void gw_stretches_add(gw_stretches *stretches, int64_t start, int64_t end)
{
    gw_stretch *last = stretches->count ? &stretches->items[stretches->count - 1] : NULL;
    if (last && start <= last->end)
        last->end = gw_max(last->end, end);
    else if (end > start)
        gw_push(stretches, {start, end});
}

size_t gw_stretches_find(const gw_stretches *stretches, int64_t time)
{
    return GW_SKIP_WHILE(i, 0, stretches->count, stretches->items[i].end <= time);
}

int64_t gw_stretches_overlap(const gw_stretches *stretches, int64_t start, int64_t end)
{
    int64_t covered = 0;
    for (size_t i = gw_stretches_find(stretches, start);
         i < stretches->count && stretches->items[i].start < end; i++)
        covered += gw_min(end, stretches->items[i].end) - gw_max(start, stretches->items[i].start);
    return covered;
}
