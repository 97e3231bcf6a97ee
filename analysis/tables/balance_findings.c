/* Findings on how the work is shared among the ranks. */
#include <string.h>

#include "analysis/tables/cause.h"

/* These waits are listed from such a share of the steady time. */
static const double MUCH_STRUCTURAL = 0.1;
static const double MUCH_AFTER_STEPS = 0.25;

static const gw_interval *longest_wait(const gw_graph *graph, const gw_lane *lane)
{
    const gw_interval *longest = NULL;
    GW_EACH_INTERVAL (interval, graph, lane)
        if (interval->steady && (!longest || interval->wait > longest->wait))
            longest = interval;
    return longest;
}

/* Where most ranks are slow, none has excess. The rank with the least work then shows the
 * imbalance. */
static bool find_underloaded(gw_study *study)
{
    const gw_graph *graph = &study->graph;
    int64_t *work = gw_allocate(graph->rank_count, sizeof *work);
    size_t lightest = 0;
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        work[rank] = graph->lanes[rank].stepping ? gw_lane_usual_work(graph, &graph->lanes[rank])
                                                 : INT64_MAX;
        lightest = work[rank] < work[lightest] ? rank : lightest;
    }
    int64_t least = work[lightest], sum = 0;
    size_t peers = 0;
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        if (graph->lanes[rank].stepping && graph->lanes[rank].role == graph->lanes[lightest].role) {
            sum += work[rank];
            work[peers++] = work[rank];
        }
    }
    int64_t usual = gw_median(work, peers), time = study->judgement.balanced.time;
    free(work);
    int64_t gain = peers ? usual - sum / (int64_t)peers : 0;
    if (!(gw_ratio(time, time - gain) >= GW_BALANCE_MATTERS))
        return false;
    gw_study_add_finding(
        study, "underloaded", study->judgement.observed.time - gain,
        gw_format("Rank %" PRId64 " has only %s of the work that most ranks have; shared out "
                  "evenly, it would be about %.2fx faster.",
                  gw_input_number(&study->input, lightest),
                  gw_show_percentage(gw_ratio(least, usual)).text,
                  gw_speedup(&study->judgement, study->judgement.observed.time - gain)),
        gw_copy_text(
            "Give the ranks that wait most more of the work, or find what makes them quicker."),
        longest_wait(graph, &graph->lanes[lightest]));
    return true;
}

/* The rank whose own work is the largest part of the critical path. */
static int64_t find_pacemaker(const gw_study *study, double *share)
{
    gw_map sums = {0};
    int64_t rank = GW_NULL, most = 0;
    for (size_t i = 0; i < gw_result_count(study->results, GW_R_CRITICAL_PATH); i++) {
        const gw_critical_path_result *row = gw_result_row(study->results, GW_R_CRITICAL_PATH, i);
        int64_t sum = gw_add_to_sum(&sums, (uint64_t)row->rank,
                                    strcmp(row->kind, "transfer") == 0 ? 0 : row->time_ns);
        rank = sum > most ? row->rank : rank;
        most = gw_max(most, sum);
    }
    gw_map_free(&sums);
    *share = gw_ratio(most, study->judgement.observed.time);
    return rank;
}

/* In a short profile, a rank that begins late holds up the first collective, for a reason that lies
 * before the recording. `share` is that of structural wait. */
static bool find_late_origin(gw_study *study, double share)
{
    const gw_graph *graph = &study->graph;
    int64_t lead = 0;
    size_t last = 0;
    for (size_t rank = 0; rank < graph->rank_count && graph->from_origins; rank++) {
        lead += graph->steps.items[0].end - graph->lanes[rank].origin;
        last = graph->lanes[rank].origin > graph->lanes[last].origin ? rank : last;
    }
    lead /= (int64_t)gw_max(1, (int64_t)graph->rank_count);
    if (!(gw_ratio(lead, study->judgement.observed.time) >= share / 2))
        return false;
    gw_study_add_finding(
        study, "structural", GW_NULL,
        gw_format("Ranks wait %s of the time with no rank slower than its peers, mostly because "
                  "rank %" PRId64 " began the step %s after the mean rank.",
                  gw_show_percentage(share).text, gw_input_number(&study->input, last),
                  gw_show_duration(lead).text),
        gw_copy_text(
            "Profile three steps or more, to tell a late start of the profiler from a late rank."),
        study->judgement.balanced.longest_wait);
    return true;
}

static void find_structural(gw_study *study)
{
    const gw_judgement *j = &study->judgement;
    double share = gw_ratio(j->structural, j->observed.time) / (double)study->graph.rank_count;
    if (!(share >= MUCH_STRUCTURAL) || find_late_origin(study, share))
        return;
    double path;
    int64_t pacemaker = find_pacemaker(study, &path);
    gw_draft evidence;
    gw_draft_open(&evidence);
    fprintf(evidence.out,
            "With no rank slower than its peers, ranks would still wait %s of the time, as in a "
            "pipeline's fill and drain or between unequal roles.",
            gw_show_percentage(share).text);
    if (path >= 0.5 && j->culprit_count == 0)
        fprintf(evidence.out, " Rank %" PRId64 " sets the pace, with %s of the critical path.",
                pacemaker, gw_show_percentage(path).text);
    gw_study_add_finding(
        study, "structural", GW_NULL, gw_draft_close(&evidence),
        gw_copy_text(
            "Use more and smaller batches in a pipeline, or give the slowest role more ranks; "
            "--section critical-path shows which that is."),
        j->balanced.longest_wait);
}

static void find_late_ending(gw_study *study)
{
    const gw_graph *graph = &study->graph;
    const gw_interval *longest = NULL;
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            if (graph->lanes[rank].stepping && interval->selected &&
                (size_t)interval->step == graph->steps.count &&
                (!longest || interval->wait > longest->wait))
                longest = interval;
    if (!longest || !(gw_ratio(longest->wait, study->judgement.observed.time) >= MUCH_AFTER_STEPS))
        return;
    char *operation = gw_study_operation(study, &graph->parts[longest->blocker]);
    gw_study_add_finding(
        study, "after_steps", GW_NULL,
        gw_format("After the last step, ranks wait up to %s for rank %" PRId64 " in %s.",
                  gw_show_duration(longest->wait).text,
                  gw_input_number(&study->input, (size_t)gw_late_interval(graph, longest)->rank),
                  operation),
        gw_copy_text(
            "Share out what that rank does alone at the end, such as writing the results."),
        longest);
    free(operation);
}

void gw_find_imbalances(gw_study *study, const gw_verdict_result *verdict)
{
    const gw_judgement *j = &study->judgement;
    if (j->culprit_count) {
        const gw_culprit_result *culprit = gw_result_row(study->results, GW_R_CULPRITS, 0);
        char *ranks = gw_short_ranks(verdict->ranks, 40), *cause = gw_cause_sentence(culprit);
        gw_study_add_finding(study, verdict->kind, j->culprits_fixed.time,
                             gw_format("%s %s %s late. On rank %" PRId64 ", %s",
                                       j->culprit_count > 1 ? "Ranks" : "Rank", ranks,
                                       j->culprit_count > 1 ? "are" : "is", culprit->rank, cause),
                             gw_cause_advice(culprit, j->verdict == GW_VERDICT_ROTATING),
                             j->observed.longest_wait);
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
            j->culprits_fixed.longest_wait);
    if (!find_underloaded(study))
        find_structural(study);
    find_late_ending(study);
}
