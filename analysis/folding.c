#include "analysis/folding.h"

gw_group *gw_folding_add(gw_folding *folding, int64_t key, int64_t detail, int64_t rank)
{
    size_t at = gw_map_number(&folding->index, gw_hash_mix((uint64_t)key, (uint64_t)detail));
    if (at >= folding->groups.count)
        gw_push(&folding->groups, {.key = key, .detail = detail});
    gw_group *group = &folding->groups.items[at];
    if (rank != GW_NULL &&
        (group->ranks.count == 0 || group->ranks.items[group->ranks.count - 1] != rank))
        gw_push(&group->ranks, rank);
    return group;
}

void gw_folding_free(gw_folding *folding)
{
    GW_EACH (group, &folding->groups)
        free(group->ranks.items);
    free(folding->groups.items);
    gw_map_free(&folding->index);
    *folding = (gw_folding){0};
}
