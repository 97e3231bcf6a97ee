/* The ranks of a job that hangs, grouped by where their threads stand. */
#include "analysis/folding.h"
#include "analysis/report/places.h"
#include "analysis/report/tables/sentences.h"

enum {
    MOST_GROUPS = 200,
    GROUPS_SAID = 4
};

static int64_t key_of(const gw_location *location)
{
    return (int64_t)gw_hash_mix(
        (uint64_t)(location->has_line ? location->place->site : -1 - location->place->routine),
        location->callee ? (uint64_t)location->callee->routine + 1 : 0);
}

/* The outermost first. */
static char *spell_out(const gw_call_tree *tree, int32_t path)
{
    char *text = NULL;
    GW_EACH_CALLER (at, tree, path) {
        char *frame = gw_name_place(gw_place_of(tree, at), true);
        gw_result_append(&frame, "; ", text);
        free(text);
        text = frame;
    }
    return text;
}

/* Each group's `detail` is what its threads have in common beside their place, and its `sum` says
 * which thread of its first rank it is. */
static gw_folding fold(const gw_analysis *a, bool driving)
{
    gw_folding groups = {0};
    for (size_t rank = 0; rank < a->hang.rank_count; rank++) {
        const gw_standing *standing = &a->hang.ranks[rank];
        GW_EACH (thread, &standing->threads) {
            if (thread->drives != driving || !thread->where.place)
                continue;
            int64_t key = key_of(&thread->where), waits = driving && standing->stuck_in.count;
            gw_group *group = gw_folding_add(&groups, key, waits, GW_NULL);
            if (group->ranks.count == 0)
                group->sum = thread - standing->threads.items;
            gw_folding_add(&groups, key, waits, (int64_t)rank);
        }
    }
    return groups;
}

static const gw_thread_stack *thread_of(const gw_analysis *a, const gw_group *group)
{
    return &a->hang.ranks[*group->ranks.items].threads.items[group->sum];
}

/* Those that wait first and the largest of them first, as the sentence has them. */
static int compare_groups(const void *left, const void *right)
{
    const gw_group *a = left, *b = right;
    int order = gw_compare(b->detail, a->detail);
    order = order ? order : gw_compare((int64_t)b->ranks.count, (int64_t)a->ranks.count);
    order = order ? order : gw_compare(*a->ranks.items, *b->ranks.items);
    return order ? order : gw_compare(a->sum, b->sum);
}

static gw_folding fold_in_order(const gw_analysis *a, bool driving)
{
    gw_folding groups = fold(a, driving);
    gw_sort(groups.groups.items, groups.groups.count, sizeof(gw_group), compare_groups);
    return groups;
}

gw_status gw_tabulate_stacks(const gw_analysis *a)
{
    for (int driving = 1; driving >= 0 && a->hang.kind != GW_HANG_NONE; driving--) {
        gw_folding groups = fold_in_order(a, driving);
        for (size_t i = 0; i < groups.groups.count && i < MOST_GROUPS; i++) {
            const gw_group *group = &groups.groups.items[i];
            const gw_thread_stack *thread = thread_of(a, group);
            *(gw_stack_result *)gw_result_add(a->results, GW_R_STACKS) = (gw_stack_result){
                .ranks = gw_cell_ranks(a, &group->ranks),
                .thread = driving ? NULL : gw_cell_text(a, thread->name),
                .main = driving,
                .state = gw_result_text(gw_enum_name(&gw_thread_state_enum, thread->state)),
                .where = gw_name_location(&thread->where, true),
                .stack = spell_out(&a->input.tree, thread->path),
            };
        }
        gw_folding_free(&groups);
    }
    return GW_OK;
}

static bool has_culprit(const gw_hang *hang, const gw_group *group)
{
    GW_EACH (rank, &group->ranks) {
        size_t at = gw_count_below(hang->culprits.items, hang->culprits.count, *rank);
        if (at < hang->culprits.count && hang->culprits.items[at] == *rank)
            return true;
    }
    return false;
}

void gw_say_stacks(FILE *out, const gw_analysis *a)
{
    gw_folding groups = fold_in_order(a, true);
    size_t said[2] = {0, 0}; /* of the culprits' groups, and of the others */
    GW_EACH (group, &groups.groups) {
        size_t *count = &said[!has_culprit(&a->hang, group)];
        if (*count == GROUPS_SAID / 2 && groups.groups.count > GROUPS_SAID)
            continue;
        bool first = said[0] + said[1] == 0, one = group->ranks.count == 1;
        ++*count;
        gw_say(out, first ? "" : "; ", gw_name_ranks(a, &group->ranks, first), "");
        fputs(group->detail ? (one ? " waits" : " wait") : (one ? " is" : " are"), out);
        gw_say(out, " in ", gw_name_location(&thread_of(a, group)->where, true), "");
    }
    if (said[0] + said[1] < groups.groups.count)
        fprintf(out, "; %zu more places are in --section stacks",
                groups.groups.count - said[0] - said[1]);
    fputs(groups.groups.count ? ".\n" : "", out);
    gw_folding_free(&groups);
    gw_say_missing_lines(out, gw_hang_location(&a->hang));
}
