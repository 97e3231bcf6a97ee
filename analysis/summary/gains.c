/* Adds up the gains of a long run's replayed segments, finding by finding. */
#include "analysis/diagnose/detectors.h"
#include "analysis/summary/conclusion.h"
#include "analysis/summary/survey.h"

static bool is_about_culprits(gw_finding_kind kind)
{
    return kind == GW_FOUND_STRAGGLER || kind == GW_FOUND_IMBALANCE;
}

/* Equal for findings of different segments that the same fix would end. */
static int64_t identity_of(const gw_diagnosis *d, const gw_finding *finding)
{
    if (is_about_culprits(finding->kind))
        return gw_finding_identity(GW_FOUND_STRAGGLER, finding->late.culprits != &d->culprits);
    return gw_finding_identity(finding->kind,
                               finding->kind == GW_FOUND_HOST ? finding->host.reason : 0);
}

/* What a speedup saves of a time; GW_NULL if it is not known. */
static int64_t saving(double speedup, int64_t time)
{
    return isnan(speedup) ? GW_NULL : gw_scale(time, 1 - 1 / speedup);
}

static void add_finding(gw_summary *summary, const gw_diagnosis *d, const gw_finding *finding,
                        const gw_cluster *cluster)
{
    gw_gain gain = finding->gain, if_removed = GW_UNKNOWN_GAIN, if_shared = GW_UNKNOWN_GAIN;
    int64_t time = cluster->time, reading = 0;
    if (finding->kind == GW_FOUND_AFTER_STEPS || gain.time == 0)
        return;
    if (is_about_culprits(finding->kind)) {
        if_removed = finding->late.culprits->if_removed;
        if_shared = finding->late.culprits->if_shared;
        reading = (int64_t)finding->late.culprits->reading;
    } else if (finding->kind == GW_FOUND_ROTATING) {
        if_removed = finding->rotating.if_removed;
        if_shared = finding->rotating.if_shared;
    }
    int64_t margin = gw_scale(time, cluster->distance);
    int64_t saved = saving(gain.speedup, time);
    gw_add_sum(summary, gain, .key = {identity_of(d, finding), (int64_t)cluster->segment},
               .sum = {finding->kind, reading, gw_scale(GW_PER_MILLE, finding->least), time, saved,
                       .low = gw_max(0, gw_known_or(saving(gain.low, time), 0) - margin),
                       .high = gw_known_or(saving(gain.high, time), 2 * gw_max(0, saved)) + margin,
                       .steps = gw_scale(gain.steps, gw_ratio(time, d->judged_time)),
                       saving(if_removed.speedup, time), saving(if_shared.speedup, time)});
}

void gw_survey_gains(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d,
                     const gw_cluster *cluster)
{
    double weight = gw_ratio(cluster->time, d->judged_time);
    int64_t wait_if_fixed = d->culprits.ranks.count ? d->culprits.fixed.wait : d->observed.wait;
    gw_cost_sum cost = {.sum = {saving(d->even_gain.speedup, cluster->time),
                                saving(d->free_transfers.speedup, cluster->time),
                                .wait = gw_scale(d->observed.wait, weight),
                                gw_scale(wait_if_fixed, weight), gw_scale(d->even.wait, weight),
                                gw_scale((int64_t)d->slow_steps, weight)}};
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        cost.sum.saved[account] = saving(d->speedups[account], cluster->time);
    gw_sums_add(GW_SUMS(summary, cost), &cost);
    GW_EACH (finding, &d->findings)
        add_finding(summary, d, finding, cluster);
    GW_EACH (finding, &d->unlisted)
        add_finding(summary, d, finding, cluster);
    GW_EACH (cause, &d->culprits.causes)
        if (cause == d->culprits.causes.items || cause[-1].rank != cause->rank)
            gw_add_sum(summary, culprit, .key.rank = cause->rank,
                       .sum.saved = saving(cause->speedup, cluster->time));
    gw_survey_hiccups(summary, e, d);
}

gw_gain gw_gain_of_saving(const gw_diagnosis *whole, int64_t saved)
{
    gw_gain gain = GW_UNKNOWN_GAIN;
    if (saved != GW_NULL) {
        gain.time = gw_max(0, gw_min(saved, whole->judged_time - 1));
        gain.speedup = gw_speedup_of(gw_ratio(gain.time, whole->judged_time));
    }
    return gain;
}

/* Readings widen, so the culprits are those of the last one that holds a good part of the gain. Its
 * segment with the most of that shows the finding best. */
static const gw_gain_sum *choose_example(const gw_gain_sum *first, const gw_gain_sum *after,
                                         int64_t saved)
{
    int64_t by_reading[GW_READINGS] = {0}, reading = 0;
    for (const gw_gain_sum *row = first; row < after; row++)
        by_reading[row->sum.reading] += gw_max(0, row->sum.saved);
    for (int64_t i = 1; i < GW_READINGS; i++)
        reading = gw_ratio(by_reading[i], saved) >= gw_policy.culprit_share ? i : reading;
    const gw_gain_sum *best = NULL;
    for (const gw_gain_sum *row = first; row < after; row++)
        if (row->sum.reading == reading && (!best || row->sum.saved > best->sum.saved))
            best = row;
    return best ? best : first;
}

static void name_culprits(const gw_suspect_list *suspects, gw_diagnosis *whole,
                          gw_culprits *culprits)
{
    GW_EACH (suspect, suspects) {
        gw_push(&culprits->ranks, suspect->rank);
        culprits->is_culprit[suspect->rank] = true;
        /* Where most ranks are late, their median hides that. */
        int64_t *excess = &whole->ranks[suspect->rank].excess;
        *excess = gw_max(*excess, suspect->lateness);
    }
}

static void conclude_finding(const gw_gain_sum *first, const gw_gain_sum *after,
                             const gw_suspects *suspects, gw_diagnosis *whole)
{
    __typeof__(first->sum) sum = first->sum;
    int64_t extent = 0;
    for (const gw_gain_sum *row = first; row < after; row++) {
        if (row > first)
            gw_add_words((int64_t *)&sum, (const int64_t *)&row->sum, sizeof sum / sizeof(int64_t));
        bool shows = row->sum.saved == GW_NULL ||
                     row->sum.saved >= saving(gw_policy.worth_listing, row->sum.time);
        extent += shows ? row->sum.time : 0;
    }
    const gw_gain_sum *example = choose_example(first, after, sum.saved);
    gw_finding finding = {(gw_finding_kind)example->sum.kind,
                          gw_gain_of_saving(whole, sum.saved),
                          .least = gw_ratio(example->sum.least_per_mille, GW_PER_MILLE),
                          .identity = first->key.identity,
                          .segment = (size_t)example->key.segment,
                          .extent = gw_ratio(extent, whole->judged_time)};
    if (sum.saved == GW_NULL && finding.extent < gw_policy.most_of_the_run)
        return;
    if (sum.saved != GW_NULL) {
        finding.gain.low = gw_gain_of_saving(whole, sum.low).speedup;
        finding.gain.high = gw_gain_of_saving(whole, sum.high).speedup;
        finding.gain.steps = sum.steps;
    }
    gw_gain if_removed = gw_gain_of_saving(whole, sum.if_removed);
    gw_gain if_shared = gw_gain_of_saving(whole, sum.if_shared);
    if (is_about_culprits(finding.kind)) {
        bool are_next = finding.identity != gw_finding_identity(GW_FOUND_STRAGGLER, 0);
        gw_culprits *culprits = are_next ? &whole->next_culprits : &whole->culprits;
        name_culprits(&suspects->readings[example->sum.reading], whole, culprits);
        culprits->if_removed = if_removed;
        culprits->if_shared = if_shared;
        finding.late.culprits = culprits;
        finding.kind = !are_next && finding.gain.speedup >= gw_policy.balance_matters
                           ? GW_FOUND_STRAGGLER
                           : GW_FOUND_IMBALANCE;
    } else if (finding.kind == GW_FOUND_ROTATING) {
        finding.rotating.if_removed = if_removed;
        finding.rotating.if_shared = if_shared;
    }
    gw_add_finding(whole, finding);
}

void gw_conclude_findings(const gw_summary *summary, const gw_suspects *suspects,
                          gw_diagnosis *whole)
{
    const gw_gain_sum *end = gw_sums_end(GW_SUMS(summary, gain)), *after;
    for (const gw_gain_sum *first = GW_SUM_ROWS(summary, gain); first != end; first = after) {
        for (after = first; after < end && after->key.identity == first->key.identity;)
            after++;
        conclude_finding(first, after, suspects, whole);
    }
}

static void adopt_culprits(const gw_summary *summary, const gw_diagnosis *whole,
                           const gw_culprits *all, gw_culprits *culprits)
{
    culprits->if_removed = all->if_removed;
    culprits->if_shared = all->if_shared;
    culprits->ranks.count = 0;
    GW_EACH (rank, &all->ranks)
        gw_push(&culprits->ranks, *rank);
    GW_EACH (cause, &culprits->causes) {
        cause->speedup = NAN;
        GW_EACH_SUM (culprit, summary, culprit)
            if (culprit->key.rank == cause->rank)
                cause->speedup = gw_gain_of_saving(whole, culprit->sum.saved).speedup;
    }
}

static const gw_finding *illustrate(const gw_summary *summary, const gw_diagnosis *whole,
                                    const gw_finding *finding, gw_diagnosis *of_segment)
{
    gw_finding *found = NULL;
    GW_EACH (own, &of_segment->findings)
        found = identity_of(of_segment, own) == finding->identity ? own : found;
    GW_EACH (own, &of_segment->unlisted)
        found = identity_of(of_segment, own) == finding->identity ? own : found;
    if (!found)
        return NULL;
    int64_t steps = found->gain.steps;
    found->kind = finding->kind;
    found->gain = finding->gain;
    found->gain.steps = steps;
    found->extent = finding->extent;
    if (is_about_culprits(finding->kind)) {
        adopt_culprits(summary, whole, finding->late.culprits,
                       found->late.culprits == &of_segment->culprits ? &of_segment->culprits
                                                                     : &of_segment->next_culprits);
    } else if (finding->kind == GW_FOUND_ROTATING) {
        found->rotating.if_removed = finding->rotating.if_removed;
        found->rotating.if_shared = finding->rotating.if_shared;
    }
    return found;
}

void gw_adopt_conclusion(const gw_summary *summary, const gw_diagnosis *whole, size_t segment,
                         gw_diagnosis *d)
{
    __typeof__(d->findings) kept = {0};
    int64_t lead = GW_NONE;
    GW_EACH (finding, &whole->findings) {
        const gw_finding *own =
            finding->segment == segment ? illustrate(summary, whole, finding, d) : NULL;
        lead = own && finding == whole->lead ? (int64_t)kept.count : lead;
        if (own)
            gw_push(&kept, *own);
    }
    free(d->findings.items);
    d->findings = kept;
    d->lead = lead == GW_NONE ? NULL : kept.items + lead;
    d->verdict = whole->verdict;
    d->doubt = whole->doubt;
}
