/* Ranks that are late by more than chance. Each reading of who is slow replaces the one before only
 * by gaining more than that one did. */
#include <string.h>

#include "analysis/diagnose/detectors.h"

/* Those of a long run's suspects that keep step in this segment, by their lateness in it. */
static gw_suspect_list weigh_in_segment(const gw_evidence *e, const gw_groups *groups,
                                        const gw_suspect_list *suspects, bool *is_culprit)
{
    gw_suspect_list present = {0};
    int64_t *usual = gw_allocate(groups->all.count, sizeof *usual);
    for (size_t group = 0; group < groups->all.count; group++) {
        gw_numbers own = {0};
        GW_EACH (rank, &groups->all.items[group])
            if (!is_culprit[*rank])
                gw_push(&own, e->ledger->ranks[*rank].own);
        usual[group] = gw_median(own.items, own.count);
        free(own.items);
    }
    GW_EACH (suspect, suspects) {
        int32_t group = groups->of_rank[suspect->rank];
        if ((is_culprit[suspect->rank] = group != GW_NONE && usual[group] != GW_NULL))
            gw_push(&present, {suspect->rank, e->ledger->ranks[suspect->rank].own - usual[group]});
    }
    free(usual);
    gw_order_suspects(&present);
    return present;
}

static gw_culprits name_ranks(const gw_evidence *e, const gw_suspects *suspects, size_t reading)
{
    gw_culprits named = {gw_groups_of_reading(e->peers, reading),
                         .is_culprit = gw_allocate(e->model->ranks.count, sizeof(bool)), reading};
    const gw_suspect_list *list = &suspects->readings[reading];
    GW_EACH (suspect, list)
        named.is_culprit[suspect->rank] = true;
    gw_suspect_list present = {0};
    if (e->suspects) {
        present = weigh_in_segment(e, named.groups, list, named.is_culprit);
        list = &present;
    }
    GW_EACH (suspect, list) {
        gw_push(&named.ranks, suspect->rank);
        named.late += gw_ratio(suspect->lateness, list->items->lateness) >= gw_policy.culprit_share;
    }
    free(present.items);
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

static bool are_starved(const gw_culprits *culprits)
{
    return culprits->causes.count && culprits->causes.items->reason == GW_REASON_STARVED;
}

static gw_status measure(const gw_evidence *e, const gw_diagnosis *d, gw_culprits *culprits)
{
    culprits->are_stages = are_whole_stages(e->peers, culprits);
    if (gw_explain_culprits(e, culprits) != GW_OK)
        return GW_FAILED;
    int64_t most, mean;
    gw_wait_limits(e, culprits->groups, &most, &mean);
    gw_excess excess =
        gw_find_excess(e->model, e->steps, culprits->groups, culprits->is_culprit,
                       are_starved(culprits) ? GW_EXCESS_OF_STARVED : GW_EXCESS_OF_CULPRITS);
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
    return are_starved(culprits) && starved * 2 > e->ledger->count - culprits->ranks.count;
}

static gw_status try_reading(const gw_evidence *e, gw_diagnosis *d, gw_culprits next)
{
    const gw_groups *groups = next.groups;
    gw_culprits *kept = &d->culprits;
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
    gw_suspects own = {0};
    if (!e->suspects) {
        gw_own_times times = gw_list_own_times(e->model, e->steps, e->ledger);
        own = gw_find_suspects(&times, e->peers);
        free(times.ranks);
    }
    gw_status status = GW_OK;
    for (size_t reading = 0; reading < GW_READINGS && status == GW_OK; reading++)
        status = try_reading(e, d, name_ranks(e, e->suspects ? e->suspects : &own, reading));
    gw_suspects_free(&own);
    if (status != GW_OK)
        return status;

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
