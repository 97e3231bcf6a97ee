/* The verdict's row. */
#include "analysis/tables/folding.h"
#include "analysis/tables/verdict_text.h"

/* A straggler that is late in fewer of the steps than this is an occasional one. */
static const double STEADY_SHARE = 0.75;

static char *fold_culprits(const gw_study *study, size_t count)
{
    gw_numbers numbers = {0};
    for (size_t i = 0; i < count; i++)
        gw_push(&numbers, gw_input_number(&study->input, (size_t)study->judgement.by_gain[i]));
    char *list = gw_result_ranks(&numbers);
    free(numbers.items);
    return list;
}

/* Hosts of several ranks that are all culprits. Returns how many ranks those are. */
static size_t find_slow_hosts(const gw_study *study, char **names)
{
    const gw_input *input = &study->input;
    gw_folding hosts = {0};
    for (size_t rank = 0; rank < input->ranks.count; rank++)
        gw_folding_add(&hosts, input->ranks.items[rank].host, 0, (int64_t)rank)->sum +=
            study->judgement.ranks[rank].culprit;
    size_t covered = 0;
    GW_EACH (host, &hosts.groups) {
        const char *name = gw_input_text(input, host->key);
        if (name && hosts.groups.count > 1 && host->sum > 1 &&
            (size_t)host->sum == host->ranks.count) {
            gw_result_append(names, ",", name);
            covered += host->ranks.count;
        }
    }
    gw_folding_free(&hosts);
    return covered;
}

/* What the steps before it showed stays in the findings. */
static gw_verdict_result *pronounce_hang(const gw_study *study)
{
    static const char *const patterns[] = {[GW_HANG_ABSENT] = "absent",
                                           [GW_HANG_MISMATCH] = "mismatch",
                                           [GW_HANG_DEADLOCK] = "deadlock",
                                           [GW_HANG_STALLED] = "stalled"};
    gw_table_truncate(&study->results->tables[GW_R_VERDICT], 0);
    gw_verdict_result *verdict = gw_result_add(study->results, GW_R_VERDICT);
    verdict->kind = gw_copy_text(
        gw_verdict_names[gw_study_hangs(study) ? GW_VERDICT_HANG : GW_VERDICT_UNKNOWN]);
    verdict->ranks = gw_study_fold(study, &study->hang.culprits);
    verdict->pattern = gw_result_text(patterns[study->hang.kind]);
    return verdict;
}

gw_status gw_tabulate_verdict(gw_study *study)
{
    const gw_judgement *j = &study->judgement;
    gw_verdict_result *verdict = gw_result_row(study->results, GW_R_VERDICT, 0);
    verdict->kind = gw_copy_text(gw_verdict_names[j->verdict]);
    verdict->ranks = fold_culprits(study, j->culprit_count);

    size_t on_slow_hosts = 0;
    if (j->culprit_count) {
        const gw_culprit_result *worst = gw_result_row(study->results, GW_R_CULPRITS, 0);
        bool steady = gw_ratio(worst->late_steps, (int64_t)j->steady_steps) >= STEADY_SHARE;
        const char *pattern = steady ? "steady" : "occasional";
        pattern = gw_study_has_steps(study) ? pattern : NULL;
        verdict->cause = gw_result_text(worst->cause);
        verdict->pattern = gw_result_text(j->verdict == GW_VERDICT_ROTATING ? "rotating" : pattern);
        if (j->verdict == GW_VERDICT_STRAGGLER)
            on_slow_hosts = find_slow_hosts(study, &verdict->hosts);
    }
    if (gw_study_is_judged(study)) {
        bool transfer = j->verdict == GW_VERDICT_TRANSFER;
        verdict->speedup =
            gw_speedup(j, transfer ? j->free_transfers.time : j->culprits_fixed.time);
        gw_find_imbalances(study, verdict);
    }
    gw_table_sort_down(&study->results->tables[GW_R_FINDINGS],
                       GW_COLUMN(gw_finding_result, gain_ns));
    if (study->hang.kind != GW_HANG_NONE)
        verdict = pronounce_hang(study);
    verdict->text = gw_verdict_text(study, on_slow_hosts && on_slow_hosts == j->culprit_count);
    return GW_OK;
}
