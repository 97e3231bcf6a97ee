/* The verdict's row, and the findings on balance. */
#include "analysis/tables/cause.h"
#include "analysis/tables/folding.h"
#include "analysis/tables/verdict_text.h"

/* A straggler that is late in fewer of the steps than this is an occasional one. */
static const double STEADY_SHARE = 0.75;
/* Structural wait is listed from this share of all ranks' steady time. */
static const double MUCH_STRUCTURAL = 0.1;

static char *fold_culprits(const gw_study *study, size_t count)
{
    gw_numbers numbers = {0};
    for (size_t i = 0; i < count; i++)
        gw_push(&numbers, gw_input_number(&study->input, (size_t)study->judgement.by_gain[i]));
    char *list = count ? gw_fold_ranks(numbers.items, numbers.count) : NULL;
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
    gw_draft draft;
    gw_draft_open(&draft);
    GW_EACH (host, &hosts.groups) {
        const char *name = gw_input_text(input, host->key);
        if (name && hosts.groups.count > 1 && host->sum > 1 &&
            (size_t)host->sum == host->ranks.count) {
            fprintf(draft.out, "%s%s", covered ? "," : "", name);
            covered += host->ranks.count;
        }
    }
    char *text = gw_draft_close(&draft);
    *names = gw_result_text(text);
    free(text);
    gw_folding_free(&hosts);
    return covered;
}

static const gw_interval *longest_wait(const gw_study *study)
{
    const gw_interval *longest = NULL;
    for (size_t rank = 0; rank < study->graph.rank_count; rank++)
        GW_EACH_INTERVAL (interval, &study->graph, &study->graph.lanes[rank])
            if (interval->steady && (!longest || interval->wait > longest->wait))
                longest = interval;
    return longest;
}

static void add_balance_findings(gw_study *study, const gw_verdict_result *verdict)
{
    const gw_judgement *j = &study->judgement;
    const gw_interval *worst = longest_wait(study);
    if (j->culprit_count) {
        const gw_culprit_result *culprit = gw_result_row(study->results, GW_R_CULPRITS, 0);
        char *ranks = gw_short_ranks(verdict->ranks, 40), *cause = gw_cause_sentence(culprit);
        gw_study_add_finding(study, verdict->kind, j->culprits_fixed.time,
                             gw_format("%s %s %s late. On rank %" PRId64 ", %s",
                                       j->culprit_count > 1 ? "Ranks" : "Rank", ranks,
                                       j->culprit_count > 1 ? "are" : "is", culprit->rank, cause),
                             gw_cause_advice(culprit), worst);
        free(ranks);
        free(cause);
    }
    int32_t next =
        j->culprit_count < study->graph.rank_count ? j->by_gain[j->culprit_count] : GW_NONE;
    if (next != GW_NONE)
        gw_study_add_finding(
            study, "imbalance", j->observed.time - (j->culprits_fixed.time - j->balanced.time),
            gw_format("%sanks differ in their work from step to step, rank %" PRId64 " the most.",
                      j->culprit_count ? "The other r" : "R",
                      gw_input_number(&study->input, (size_t)next)),
            gw_copy_text(
                "See --section kernels and --section steps; bind each rank to its own cores."),
            worst);

    double share = gw_ratio(j->structural, j->observed.time) / (double)study->graph.rank_count;
    if (share >= MUCH_STRUCTURAL) {
        gw_finding_result *row = gw_result_add(study->results, GW_R_FINDINGS);
        row->kind = gw_copy_text("structural");
        row->evidence =
            gw_format("With every rank's excess cut, ranks would still wait %s of the "
                      "time, as in a pipeline's fill and drain or between unequal roles.",
                      gw_show_percentage(share).text);
        row->advice =
            gw_copy_text("Use more and smaller batches in a pipeline, or give the slowest "
                         "role more ranks; --section critical-path shows which that is.");
    }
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
    verdict->kind = gw_copy_text(gw_verdict_names[GW_VERDICT_HANG]);
    verdict->ranks = gw_study_fold(study, &study->hang.culprits);
    verdict->pattern = gw_copy_text(patterns[study->hang.kind]);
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
        verdict->cause = gw_result_text(worst->cause);
        verdict->pattern = gw_copy_text(j->verdict == GW_VERDICT_ROTATING ? "rotating" : pattern);
        if (j->verdict == GW_VERDICT_STRAGGLER)
            on_slow_hosts = find_slow_hosts(study, &verdict->hosts);
    }
    if (gw_study_is_judged(study)) {
        bool transfer = j->verdict == GW_VERDICT_TRANSFER;
        verdict->speedup =
            gw_speedup(j, transfer ? j->free_transfers.time : j->culprits_fixed.time);
        add_balance_findings(study, verdict);
    }
    gw_table_sort_down(&study->results->tables[GW_R_FINDINGS],
                       GW_COLUMN(gw_finding_result, gain_ns));
    if (gw_study_hangs(study))
        verdict = pronounce_hang(study);
    verdict->text = gw_verdict_text(study, on_slow_hosts && on_slow_hosts == j->culprit_count);
    return GW_OK;
}
