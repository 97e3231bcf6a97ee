#include "analysis/model/tally.h"

gw_tally *gw_tallies_add(gw_tallies *tallies, int64_t name, gw_doing doing, int64_t time,
                         int64_t amount)
{
    size_t at = gw_map_number(&tallies->index, (uint64_t)name);
    if (at >= tallies->all.count)
        gw_push(&tallies->all, {.name = name, .doing = doing, .shortest = time});
    gw_tally *tally = &tallies->all.items[at];
    tally->count++;
    tally->time += time;
    tally->amount += amount;
    tally->shortest = gw_min(tally->shortest, time);
    return tally;
}

gw_tally gw_tallies_get(const gw_tallies *tallies, int64_t name)
{
    int64_t at = gw_map_get(&tallies->index, (uint64_t)name);
    return at == GW_NULL ? (gw_tally){.name = name} : tallies->all.items[at];
}

void gw_tallies_free(gw_tallies *tallies)
{
    free(tallies->all.items);
    gw_map_free(&tallies->index);
    *tallies = (gw_tallies){0};
}
