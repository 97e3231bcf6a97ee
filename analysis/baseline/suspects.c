#include "analysis/baseline/suspects.h"

#include <string.h>

#include "analysis/policy.h"

gw_own_times gw_list_own_times(const gw_model *model, const gw_steps *steps,
                               const gw_ledger *ledger)
{
    gw_own_times times = {gw_allocate(ledger->count, sizeof *times.ranks), ledger->count,
                          steps->judged_time};
    size_t segments = (size_t)gw_max(1, (int64_t)model->segment.count);
    size_t blocks = segments > 1 ? GW_MOST_BLOCKS
                                 : (size_t)gw_min(GW_MOST_BLOCKS, (int64_t)steps->judged_count);
    uint8_t *block_of = gw_allocate(steps->all.count, sizeof *block_of);
    for (size_t step = 1, seen = 0; step < steps->all.count; step++)
        if (steps->all.items[step].judged)
            block_of[step] =
                (uint8_t)((model->segment.index * blocks + seen++ * blocks / steps->judged_count) /
                          segments);
    for (size_t rank = 0; rank < ledger->count; rank++) {
        times.ranks[rank].all = ledger->ranks[rank].own;
        for (size_t step = 1; ledger->ranks[rank].in_step && step < steps->all.count; step++)
            if (steps->all.items[step].judged)
                times.ranks[rank].in_block[block_of[step]] +=
                    gw_own_in_step(ledger, (int64_t)rank, step);
    }
    free(block_of);
    return times;
}

static int compare_own_times(const void *left, const void *right, void *context)
{
    const gw_rank_times *ranks = context;
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return ranks[a].all != ranks[b].all ? gw_compare(ranks[a].all, ranks[b].all) : gw_compare(a, b);
}

/* How many of the sorted ranks stand apart as quick, at the widest gap below the middle; or 0. */
static size_t count_quick(const gw_own_times *times, const gw_numbers *sorted)
{
    size_t quick = 0;
    int64_t widest = gw_scale(times->judged_time, 1 - 1 / gw_policy.balance_matters);
    for (size_t i = (size_t)ceil((double)sorted->count * gw_policy.quick_share);
         i <= sorted->count / 2; i++) {
        int64_t gap = times->ranks[sorted->items[i]].all - times->ranks[sorted->items[i - 1]].all;
        quick = gap > widest ? i : quick;
        widest = gw_max(widest, gap);
    }
    return quick;
}

/* A row of the ranks' times for each block that has steps. Returns how many those are. */
static size_t list_blocks(const gw_own_times *times, const gw_numbers *ranks, int64_t *rows)
{
    size_t blocks = 0;
    for (size_t block = 0; block < GW_MOST_BLOCKS; block++) {
        bool has_steps = block == 0;
        for (size_t i = 0; i < ranks->count; i++)
            has_steps |= (rows[blocks * ranks->count + i] =
                              times->ranks[ranks->items[i]].in_block[block]) > 0;
        blocks += has_steps;
    }
    return blocks;
}

/* Adds those of a sorted group that stand out. Without `quick` ranks, most are the reference. */
static void test_group(const gw_own_times *times, const gw_numbers *sorted, size_t quick,
                       gw_suspect_list *suspects)
{
    size_t count = sorted->count;
    int64_t usual = times->ranks[sorted->items[((quick ? quick : count) - 1) / 2]].all;
    bool *in_reference = gw_allocate(count, sizeof *in_reference), ranks_differ = false;
    for (size_t i = 0; i < (quick ? quick : count - 1); i++)
        in_reference[i] = true;
    int64_t *rows = gw_allocate(GW_MOST_BLOCKS * count, sizeof *rows);
    gw_standout *tests = gw_allocate(count, sizeof *tests);
    gw_test_ranks(rows, list_blocks(times, sorted, rows), count, in_reference, times->count, tests);
    for (size_t i = 0; i < count; i++)
        ranks_differ |= tests[i].late || tests[i].quick;
    for (size_t i = quick; i < count; i++) {
        int64_t beyond = times->ranks[sorted->items[i]].all - usual;
        if (beyond > 0 && (tests[i].late || (ranks_differ && tests[i].above) ||
                           gw_ratio(beyond, times->judged_time) >= gw_policy.few_events))
            gw_push(suspects, {sorted->items[i], beyond});
    }
    free(tests);
    free(rows);
    free(in_reference);
}

/* Fills two readings: against most peers, and against the quick ones. */
static void test_groups(const gw_own_times *times, const gw_groups *groups, gw_suspect_list *lists)
{
    GW_EACH (group, &groups->all) {
        size_t count = group->count, known = lists[0].count;
        if (count < 2)
            continue;
        gw_numbers sorted = {gw_allocate(count, sizeof(int64_t)), count, count};
        memcpy(sorted.items, group->items, count * sizeof(int64_t));
        qsort_r(sorted.items, count, sizeof(int64_t), compare_own_times, times->ranks);
        test_group(times, &sorted, 0, &lists[0]);
        size_t quick = count_quick(times, &sorted);
        if (quick)
            test_group(times, &sorted, quick, &lists[1]);
        for (size_t i = known; !quick && i < lists[0].count; i++)
            gw_push(&lists[1], lists[0].items[i]);
        free(sorted.items);
    }
}

static int compare_lateness(const void *left, const void *right)
{
    const gw_suspect *a = left, *b = right;
    return a->lateness != b->lateness ? gw_compare(b->lateness, a->lateness)
                                      : gw_compare(a->rank, b->rank);
}

void gw_order_suspects(gw_suspect_list *suspects)
{
    gw_sort(suspects->items, suspects->count, sizeof(gw_suspect), compare_lateness);
}

static void keep_the_worst(gw_suspect_list *list, int64_t judged_time)
{
    gw_order_suspects(list);
    /* A pipeline multiplies no delay, so less than this can gain nothing worth listing. */
    if (list->count &&
        gw_ratio(list->items->lateness, judged_time) < 1 - 1 / gw_policy.worth_listing)
        list->count = 0;
    while (list->count && gw_ratio(list->items[list->count - 1].lateness, list->items->lateness) <
                              gw_policy.culprit_share)
        list->count--;
}

gw_suspects gw_find_suspects(const gw_own_times *times, const gw_peers *peers)
{
    gw_suspects suspects = {0};
    for (size_t reading = 0; reading < (peers->has_replicas ? GW_READINGS : 2U); reading += 2)
        test_groups(times, gw_groups_of_reading(peers, reading), &suspects.readings[reading]);
    for (size_t reading = 0; reading < GW_READINGS; reading++)
        keep_the_worst(&suspects.readings[reading], times->judged_time);
    return suspects;
}

void gw_suspects_free(gw_suspects *suspects)
{
    for (size_t reading = 0; reading < GW_READINGS; reading++)
        free(suspects->readings[reading].items);
}
