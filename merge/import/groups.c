#include "merge/import/groups.h"

#include <string.h>

#include "merge/import/decimal.h"

/* Reads "[0, 2, 4]" or a truncated "[0, 2, ..., 126]". Returns the rank after the dots, if any. */
static int64_t read_ranks(gw_process_group *group, const char *text)
{
    const char *dots = strstr(text, "...");
    group->ranks.count = 0;
    for (int64_t rank; (rank = gw_decimal_next(&text)) != GW_NULL;) {
        if (dots && text > dots)
            return rank;
        gw_push(&group->ranks, rank);
    }
    return GW_NULL;
}

/* The stride that explains a truncated list, or GW_NULL. */
static int64_t infer_stride(const gw_process_group *group, int64_t last)
{
    const int64_t *ranks = group->ranks.items;
    if (group->ranks.count < 2 || ranks[1] <= ranks[0])
        return GW_NULL;
    int64_t stride = ranks[1] - ranks[0];
    for (size_t i = 2; i < group->ranks.count; i++)
        if (ranks[i] - ranks[i - 1] != stride)
            return GW_NULL;
    bool ends_right =
        last == GW_NULL || gw_decimal_times(stride, group->size - 1) == last - ranks[0];
    return ends_right ? stride : GW_NULL;
}

int64_t gw_process_group_member(const gw_process_group *group, int64_t rank)
{
    if (rank == GW_NULL || group->ranks.count == 0)
        return GW_NULL;
    int64_t member = GW_NULL, offset = rank - group->ranks.items[0];
    if (group->stride != GW_NULL && offset >= 0 && offset % group->stride == 0)
        member = offset / group->stride;
    for (size_t i = 0; member == GW_NULL && i < group->ranks.count; i++)
        if (group->ranks.items[i] == rank)
            member = (int64_t)i;
    return member < group->size ? member : GW_NULL;
}

/* Split groups can share a name, so that alone does not identify one. */
static int64_t identity_of(const gw_process_group *group)
{
    uint64_t hash = gw_hash_mix(0, (uint64_t)group->size);
    size_t telling = group->name ? 1 : group->ranks.count;
    if (group->name)
        hash = gw_hash_mix(hash, gw_hash_bytes(group->name, strlen(group->name)));
    for (size_t i = 0; i < telling && i < group->ranks.count; i++)
        hash = gw_hash_mix(hash, (uint64_t)group->ranks.items[i]);
    return (int64_t)(hash >> 2);
}

static gw_process_group describe(const gw_process_groups *groups, gw_collective known)
{
    const gw_membership *membership = gw_capture_membership(
        groups->capture, gw_known_or(known.communicator, GW_IMPORT_UNNAMED_GROUP));
    if (membership && known.communicator != GW_NULL)
        return (gw_process_group){.identity = membership->identity,
                                  .size = membership->size,
                                  .member = membership->member,
                                  .membership = membership};
    /* The lists in pg_config are never truncated. */
    GW_EACH (configured, &groups->configured) {
        if (known.group_name != GW_NULL && configured->group_name == known.group_name) {
            known.group_ranks = gw_known_or(configured->group_ranks, known.group_ranks);
            known.group_size = gw_known_or(known.group_size, configured->group_size);
        }
    }
    gw_process_group group = {.name = gw_strings_text(groups->texts, known.group_name),
                              .membership = membership};
    const char *list = gw_strings_text(groups->texts, known.group_ranks);
    int64_t last = list ? read_ranks(&group, list) : GW_NULL;
    bool whole = group.ranks.count > 0 && !strstr(list, "...");
    group.size =
        gw_known_or(known.group_size, whole ? (int64_t)group.ranks.count : groups->job_size);
    group.size = gw_min(group.size, GW_IMPORT_MAX_RANKS);
    group.stride = infer_stride(&group, last);
    if (group.ranks.count == 0 && known.rank_start != GW_NULL) {
        gw_push(&group.ranks, known.rank_start);
        group.stride = known.rank_stride;
    } else if (group.ranks.count == 0 && group.size == groups->job_size) {
        gw_push(&group.ranks, 0);
        group.stride = 1;
    }
    group.member = gw_process_group_member(&group, groups->rank);
    group.identity = identity_of(&group);
    if (!gw_collective_names_group(&known))
        group.name = "all ranks";
    return group;
}

size_t gw_process_groups_find(gw_process_groups *groups, const gw_collective *collective)
{
    const int64_t description[] = {collective->group_name, collective->group_ranks,
                                   collective->group_size, collective->rank_start,
                                   collective->communicator};
    size_t index =
        gw_map_number(&groups->by_description, gw_hash_bytes(description, sizeof description));
    if (index == groups->found.count)
        gw_push(&groups->found, describe(groups, *collective));
    /* Where the list of ranks is too short to tell, some call may give the number itself. */
    gw_process_group *group = &groups->found.items[index];
    if (group->member == GW_NULL && group->ranks.count > 0 && collective->member < group->size)
        group->member = collective->member;
    return index;
}

void gw_process_groups_free(gw_process_groups *groups)
{
    GW_EACH (group, &groups->found)
        free(group->ranks.items);
    free(groups->found.items);
    free(groups->configured.items);
    gw_map_free(&groups->by_description);
}
