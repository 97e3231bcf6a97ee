/* Ranks that are late by more than chance. There are up to four readings of who is slow: against
 * most peers or against the quick ones, among replicas or among all the stages of a chain. Each
 * names more ranks than the one before, and replaces it only by gaining more than that one did. */
#include <string.h>

#include "analysis/baseline/chance.h"
#include "analysis/diagnose/detectors.h"

typedef enum {
    AGAINST_MOST,
    AGAINST_QUICK
} reference;

static int compare_own_times(const void *left, const void *right, void *context)
{
    const gw_rank_ledger *ranks = context;
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return ranks[a].own != ranks[b].own ? gw_compare(ranks[a].own, ranks[b].own) : gw_compare(a, b);
}

/* How many of the sorted ranks stand apart as quick, at the widest gap below the middle; or 0. */
static size_t count_quick(const gw_evidence *e, const gw_numbers *sorted)
{
    size_t quick = 0;
    int64_t widest = gw_scale(e->steps->judged_time, 1 - 1 / gw_policy.balance_matters);
    for (size_t i = (size_t)ceil((double)sorted->count * gw_policy.quick_share);
         i <= sorted->count / 2; i++) {
        int64_t gap =
            e->ledger->ranks[sorted->items[i]].own - e->ledger->ranks[sorted->items[i - 1]].own;
        quick = gap > widest ? i : quick;
        widest = gw_max(widest, gap);
    }
    return quick;
}

static int64_t *sum_blocks(const gw_evidence *e, const gw_numbers *ranks, size_t blocks)
{
    int64_t *times = gw_allocate(blocks * ranks->count, sizeof *times);
    for (size_t i = 0; i < ranks->count; i++)
        for (size_t step = 1, seen = 0; step < e->steps->all.count; step++)
            if (e->steps->all.items[step].judged)
                times[seen++ * blocks / e->steps->judged_count * ranks->count + i] +=
                    gw_own_in_step(e->ledger, ranks->items[i], step);
    return times;
}

/* Sets `lateness` for those of a group's ranks that stand out. */
static void test_group(const gw_evidence *e, const gw_numbers *group, reference against,
                       int64_t *lateness)
{
    size_t count = group->count;
    gw_numbers sorted = {gw_allocate(count, sizeof(int64_t)), count, count};
    memcpy(sorted.items, group->items, count * sizeof(int64_t));
    qsort_r(sorted.items, count, sizeof(int64_t), compare_own_times, e->ledger->ranks);
    size_t quick = against == AGAINST_QUICK ? count_quick(e, &sorted) : 0;
    int64_t usual = e->ledger->ranks[sorted.items[((quick ? quick : count) - 1) / 2]].own;

    bool *in_reference = gw_allocate(count, sizeof *in_reference), ranks_differ = false;
    for (size_t i = 0; i < (quick ? quick : count - 1); i++)
        in_reference[i] = true;
    size_t blocks = (size_t)gw_min(GW_MOST_BLOCKS, (int64_t)e->steps->judged_count);
    int64_t *times = sum_blocks(e, &sorted, blocks);
    gw_standout *tests = gw_allocate(count, sizeof *tests);
    gw_test_ranks(times, blocks, count, in_reference, e->model->ranks.count, tests);
    for (size_t i = 0; i < count; i++)
        ranks_differ |= tests[i].late || tests[i].quick;
    for (size_t i = quick; i < count; i++) {
        int64_t beyond = e->ledger->ranks[sorted.items[i]].own - usual;
        if (beyond > 0 && (tests[i].late || (ranks_differ && tests[i].above) ||
                           gw_ratio(beyond, e->steps->judged_time) >= gw_policy.few_events))
            lateness[sorted.items[i]] = beyond;
    }
    free(tests);
    free(times);
    free(in_reference);
    free(sorted.items);
}

static int compare_lateness(const void *left, const void *right, void *context)
{
    const int64_t *lateness = context;
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return lateness[a] != lateness[b] ? gw_compare(lateness[b], lateness[a]) : gw_compare(a, b);
}

static gw_culprits name_ranks(const gw_evidence *e, const gw_groups *groups, reference against)
{
    size_t count = e->model->ranks.count;
    gw_culprits named = {groups, .is_culprit = gw_allocate(count, sizeof(bool))};
    int64_t *lateness = gw_allocate(count, sizeof *lateness), worst = 0;
    GW_EACH (group, &groups->all)
        if (group->count > 1)
            test_group(e, group, against, lateness);
    for (size_t rank = 0; rank < count; rank++)
        worst = gw_max(worst, lateness[rank]);
    /* A pipeline multiplies no delay, so less than this can gain nothing worth listing. */
    if (gw_ratio(worst, e->steps->judged_time) < 1 - 1 / gw_policy.worth_listing)
        worst = 0;
    for (size_t rank = 0; rank < count && worst > 0; rank++)
        if ((named.is_culprit[rank] = gw_ratio(lateness[rank], worst) >= gw_policy.culprit_share))
            gw_push(&named.ranks, (int64_t)rank);
    if (named.ranks.count)
        qsort_r(named.ranks.items, named.ranks.count, sizeof(int64_t), compare_lateness, lateness);
    free(lateness);
    return named;
}

static bool are_whole_stages(const gw_peers *peers, const gw_culprits *culprits)
{
    bool whole = peers->has_replicas;
    GW_EACH (rank, &culprits->ranks)
        GW_EACH (replica, &peers->replicas.all.items[peers->replicas.of_rank[*rank]])
            whole = whole && culprits->is_culprit[*replica];
    return whole;
}

static gw_gain advised_gain(const gw_culprits *culprits)
{
    if (culprits->ranks.count == 0)
        return (gw_gain){.speedup = 1};
    return culprits->remedy == GW_REMOVE ? culprits->if_removed : culprits->if_shared;
}

static gw_status measure(const gw_evidence *e, const gw_diagnosis *d, gw_culprits *culprits)
{
    culprits->are_stages = are_whole_stages(e->peers, culprits);
    if (gw_explain_culprits(e, culprits) != GW_OK)
        return GW_FAILED;
    int64_t most, mean;
    gw_wait_limits(e, culprits->groups, &most, &mean);
    gw_excess excess = gw_find_excess(e->model, e->steps, culprits->groups, culprits->is_culprit,
                                      GW_EXCESS_OF_CULPRITS);
    gw_scenario removed = {excess.removed, .not_stalled = culprits->is_culprit};
    culprits->fixed = gw_replay(e->schedule, &removed);
    culprits->if_removed = gw_measure_gain(e->steps, &d->observed, &culprits->fixed, most);

    bool *alone = gw_allocate(e->model->ranks.count, sizeof *alone);
    removed.cut_ranks = removed.not_stalled = alone;
    GW_EACH (cause, &culprits->causes) {
        alone[cause->rank] = true;
        cause->speedup = culprits->ranks.count == 1 ? culprits->if_removed.speedup
                                                    : gw_gain_of(e, d, &removed, most).speedup;
        alone[cause->rank] = false;
    }
    free(alone);

    /* Work can move to every peer, also to the other stages of a chain. */
    if (e->peers->has_replicas && culprits->groups != &e->peers->roles) {
        gw_excess_free(&excess);
        excess = gw_find_excess(e->model, e->steps, &e->peers->roles, culprits->is_culprit,
                                GW_EXCESS_OF_CULPRITS);
        gw_wait_limits(e, &e->peers->roles, &most, &mean);
    }
    gw_scenario shared = {excess.shared, .not_stalled = culprits->is_culprit,
                          .saved = excess.bytes_saved};
    culprits->if_shared = gw_gain_of(e, d, &shared, gw_min(mean, culprits->if_removed.time));
    gw_excess_free(&excess);
    return GW_OK;
}

static bool name_the_same(const gw_evidence *e, const gw_culprits *a, const gw_culprits *b)
{
    return b->is_culprit && memcmp(a->is_culprit, b->is_culprit, e->model->ranks.count) == 0;
}

static bool replaces(const gw_culprits *wider, const gw_culprits *narrower)
{
    gw_gain before = advised_gain(narrower), after = advised_gain(wider);
    return before.speedup < gw_policy.balance_matters ? after.time > before.time
                                                      : after.time > 2 * before.time;
}

/* Where most ranks lack a core, the one that lacks it a little more is no culprit. */
static bool all_are_starved(const gw_evidence *e, const gw_culprits *culprits)
{
    size_t starved = 0;
    for (size_t rank = 0; rank < e->ledger->count; rank++) {
        gw_counters grown = gw_counters_during(&e->model->ranks.items[rank], &e->steps->judged);
        starved += !culprits->is_culprit[rank] && gw_queued_share(grown) > gw_policy.starved;
    }
    return culprits->causes.count && culprits->causes.items->reason == GW_REASON_STARVED &&
           starved * 2 > e->ledger->count - culprits->ranks.count;
}

static gw_status try_reading(const gw_evidence *e, gw_diagnosis *d, const gw_groups *groups,
                             reference against)
{
    gw_culprits next = name_ranks(e, groups, against), *kept = &d->culprits;
    bool is_new = next.ranks.count && !name_the_same(e, &next, kept) &&
                  !name_the_same(e, &next, &d->next_culprits);
    gw_status status = is_new ? measure(e, d, &next) : GW_OK;
    if (is_new && all_are_starved(e, &next)) {
        gw_culprits_free(&next);
        next =
            (gw_culprits){groups, .is_culprit = gw_allocate(e->model->ranks.count, sizeof(bool))};
        is_new = false;
    }
    if (!kept->is_culprit || (is_new && status == GW_OK && replaces(&next, kept))) {
        gw_culprits_free(kept);
        *kept = next;
    } else if (is_new && status == GW_OK &&
               advised_gain(&next).time > advised_gain(&d->next_culprits).time) {
        gw_culprits_free(&d->next_culprits);
        d->next_culprits = next;
    } else {
        gw_culprits_free(&next);
    }
    return status;
}

/* In a pipeline the longest wait of all is for a rank that only passes the delay on. */
static const gw_interval *longest_wait_for(const gw_evidence *e, const gw_diagnosis *d,
                                           const gw_culprits *culprits)
{
    const gw_interval *longest = NULL;
    for (size_t i = 0; i < e->model->intervals.count && culprits->ranks.count; i++) {
        const gw_interval *interval = &e->model->intervals.items[i];
        int32_t late = gw_late_rank(e->model, interval);
        if (late != GW_NONE && culprits->is_culprit[late] &&
            gw_interval_is_judged(e->steps, interval) &&
            (!longest || gw_interval_wait(interval) > gw_interval_wait(longest)))
            longest = interval;
    }
    return longest ? longest : d->observed.longest_wait;
}

gw_status gw_detect_stragglers(const gw_evidence *e, gw_diagnosis *d)
{
    const gw_groups *levels[] = {&e->peers->replicas, &e->peers->roles};
    for (size_t level = 0; level < (e->peers->has_replicas ? 2U : 1U); level++)
        for (reference against = AGAINST_MOST; against <= AGAINST_QUICK; against++)
            if (try_reading(e, d, levels[level], against) != GW_OK)
                return GW_FAILED;

    gw_finding finding = {.gain = advised_gain(&d->culprits),
                          .worst = longest_wait_for(e, d, &d->culprits),
                          .operation = gw_main_operation(e, true),
                          .late.culprits = &d->culprits};
    finding.kind =
        finding.gain.speedup >= gw_policy.balance_matters ? GW_FOUND_STRAGGLER : GW_FOUND_IMBALANCE;
    gw_add_finding(d, finding);
    finding.kind = GW_FOUND_IMBALANCE;
    finding.late.culprits = &d->next_culprits;
    finding.gain = advised_gain(&d->next_culprits);
    finding.worst = longest_wait_for(e, d, &d->next_culprits);
    if (gw_ratio(finding.gain.time - advised_gain(&d->culprits).time, e->steps->judged_time) >=
        gw_policy.balance_matters - 1)
        gw_add_finding(d, finding);
    return GW_OK;
}

void gw_culprits_free(gw_culprits *culprits)
{
    free(culprits->ranks.items);
    free(culprits->is_culprit);
    free(culprits->causes.items);
    free(culprits->fixed.step_times);
    *culprits = (gw_culprits){0};
}
