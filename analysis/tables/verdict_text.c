#include "analysis/tables/verdict_text.h"

#include <string.h>

#include "analysis/tables/cause.h"
#include "analysis/tables/hang_text.h"
#include "format/operation.h"

/* A culprit's only peer is idle if it does less than this share of the culprit's excess. */
static const double IDLE_SHARE = 0.05;

typedef struct {
    FILE *out;
    const gw_study *study;
    const gw_judgement *judgement;
    const gw_verdict_result *verdict;
    const gw_job_result *job;
} speech;

static void say_freed(const speech *s, const char *before, char *text, const char *after)
{
    fprintf(s->out, "%s%s%s", before, text, after);
    free(text);
}

static void say_culprit(const speech *s)
{
    const gw_rank_result *rank =
        gw_result_row(s->study->results, GW_R_RANKS, (size_t)s->judgement->by_gain[0]);
    fprintf(s->out, "Rank %" PRId64, rank->rank);
    if (rank->host)
        say_freed(s, " (", gw_short_name(rank->host, 40), rank->gpus ? ", " : ")");
    if (rank->gpus)
        fprintf(s->out, "%sGPU %s)", rank->host ? "" : " (", rank->gpus);
}

static void say_culprits(const speech *s)
{
    gw_numbers numbers = {0};
    for (size_t i = 0; i < s->judgement->culprit_count; i++)
        gw_push(&numbers, s->judgement->by_gain[i]);
    char *list = gw_study_fold(s->study, &numbers);
    say_freed(s, "", gw_short_ranks(list, 30), "");
    free(list);
    free(numbers.items);
}

static void say_straggler(const speech *s, bool whole_hosts)
{
    bool one = s->judgement->culprit_count == 1;
    if (whole_hosts) {
        one = !strchr(s->verdict->hosts, ',');
        say_freed(s, one ? "Host " : "Hosts ", gw_short_name(s->verdict->hosts, 40), " (ranks ");
        say_culprits(s);
        fputc(')', s->out);
    } else if (one) {
        say_culprit(s);
    } else {
        fputs("Ranks ", s->out);
        say_culprits(s);
    }
    fprintf(s->out, " %s the job back: without %s delay the run would be %.2fx faster.\n",
            one ? "holds" : "hold", one ? "its" : "their", s->verdict->speedup);
}

/* A part of the operation in which the other ranks wait longest, or transfer longest; or NULL. */
static const gw_part *main_operation(const gw_study *study, bool by_wait)
{
    const gw_graph *graph = &study->graph;
    const gw_part *top = NULL;
    int64_t most = 0;
    gw_map sums = {0};
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank]) {
            if (!interval->steady || (by_wait && interval->blocker == GW_NONE))
                continue;
            const gw_part *part = gw_first_part(graph, interval);
            GW_EACH_PART (carried, graph, interval)
                if (by_wait && carried->match == graph->parts[interval->blocker].match)
                    part = carried;
            uint64_t key =
                gw_hash_mix((uint64_t)part->communicator << 8 | part->kind, (uint64_t)part->bytes);
            int64_t sum = gw_add_to_sum(
                &sums, key, by_wait ? interval->counted : gw_interval_transfer(interval));
            if (sum > most) {
                most = sum;
                top = part;
            }
        }
    }
    gw_map_free(&sums);
    return top;
}

static void say_waiting(const speech *s)
{
    const gw_judgement *j = s->judgement;
    bool rotating = j->verdict == GW_VERDICT_ROTATING;
    size_t others = s->study->graph.rank_count - (rotating ? 0 : j->culprit_count);
    int64_t blame = 0;
    for (size_t i = 0; i < j->culprit_count; i++)
        blame += j->ranks[j->by_gain[i]].blame;
    const gw_part *part = main_operation(s->study, true);
    if (!part || blame == 0 || others == 0)
        return;
    gw_shown share =
        gw_show_percentage(fmin(1, gw_ratio(blame, j->observed.time) / (double)others));
    const char *whom = j->culprit_count == 1 ? "it" : "them";
    if (rotating)
        fprintf(s->out, "The ranks wait %s of their time for each other", share.text);
    else if (others == 1)
        fprintf(s->out, "The other rank waits %s of its time for %s", share.text, whom);
    else
        fprintf(s->out, "The other %zu ranks wait %s of their time for %s", others, share.text,
                whom);
    say_freed(s, ", mostly in ", gw_study_operation(s->study, part), ".\n");
}

static void say_cause(const speech *s)
{
    const gw_culprit_result *worst = gw_result_row(s->study->results, GW_R_CULPRITS, 0);
    if (s->verdict->pattern && strcmp(s->verdict->pattern, "occasional") == 0)
        fprintf(s->out, "Rank %" PRId64 " is late now and then, in %" PRId64 " of %zu steps.\n",
                worst->rank, worst->late_steps, s->judgement->steady_steps);
    fputs("Cause", s->out);
    if (s->judgement->culprit_count > 1)
        fprintf(s->out, " on rank %" PRId64, worst->rank);
    if (gw_study_has_steps(s->study))
        fputs(", in a step", s->out);
    say_freed(s, ": ", gw_cause_sentence(worst), "\n");
    say_freed(s, "Try: ", gw_cause_advice(worst, s->judgement->verdict == GW_VERDICT_ROTATING),
              "\n");
}

/* A late sender and the one worker of a master leave the same trace, so the reader must decide. */
static void say_idle_peer(const speech *s)
{
    const gw_graph *graph = &s->study->graph;
    const gw_lane *culprit = &graph->lanes[s->judgement->by_gain[0]], *peer = NULL;
    size_t peers = 0;
    for (const gw_lane *lane = graph->lanes; lane < graph->lanes + graph->rank_count; lane++) {
        if (lane != culprit && lane->stepping && lane->role == culprit->role) {
            peer = lane;
            peers++;
        }
    }
    if (peers != 1 || !(gw_ratio(gw_lane_usual_work(graph, peer), culprit->excess) < IDLE_SHARE))
        return;
    const gw_part *part = main_operation(s->study, true);
    if (part && gw_operation_is_message(part->kind))
        fprintf(s->out,
                "Its only peer, rank %" PRId64 ", does next to no work. If that is meant, as for a "
                "master, the delay is the job's own work and needs more workers.\n",
                gw_input_number(&s->study->input, (size_t)(peer - graph->lanes)));
}

static void say_transfer(const speech *s)
{
    fprintf(
        s->out,
        "Communication holds the job back: with free transfers the run would be %.2fx faster.\n",
        s->verdict->speedup);
    const gw_part *part = main_operation(s->study, false);
    if (part)
        say_freed(s, "No rank stands out, and the time goes mostly to ",
                  gw_study_operation(s->study, part), ".\n");
    if (gw_result_count(s->study->results, GW_R_FINDINGS)) {
        const gw_finding_result *top = gw_result_row(s->study->results, GW_R_FINDINGS, 0);
        fprintf(s->out, "%s\nTry: %s\n", top->evidence, top->advice);
    }
}

static void say_finding(const speech *s, const char *kind)
{
    for (size_t i = 0; i < gw_result_count(s->study->results, GW_R_FINDINGS); i++) {
        const gw_finding_result *finding = gw_result_row(s->study->results, GW_R_FINDINGS, i);
        if (strcmp(finding->kind, kind) == 0)
            fprintf(s->out, "%s\n", finding->evidence);
    }
}

static void say_balanced(const speech *s)
{
    fprintf(
        s->out,
        "The job is balanced: no rank is much slower than most.\n"
        "With none slower at all it would be %.2fx faster, and with free communication %.2fx.\n",
        s->job->balance_speedup, s->job->communication_speedup);
    say_finding(s, "underloaded");
    say_finding(s, "structural");
}

static bool has_only_disturbed_steps(const speech *s)
{
    bool disturbed = false;
    GW_EACH (step, &s->study->graph.steps)
        disturbed |= step->disturbed;
    return disturbed && s->judgement->steady_steps == 0;
}

static void say_unknown(const speech *s)
{
    const char *reason = "the ranks communicate too little after start-up to be compared";
    if (!s->study->input.aligned)
        reason = "the ranks' clocks could not be aligned";
    else if (s->judgement->waits_for_unseen)
        reason = "much of the time goes to operations with ranks that left no record of them, and "
                 "may be wait for those";
    else if (s->study->graph.rank_count == 1)
        reason = "there is one rank's trace, so there are no ranks to compare";
    else if (s->study->graph.match_count == 0)
        reason = "no NCCL or MPI operation could be matched across ranks";
    else if (has_only_disturbed_steps(s))
        reason = "in every step after start-up, recording paused or --metrics held a rank up; "
                 "record several whole steps in a row";
    fprintf(s->out, "No verdict: %s.\n", reason);
    gw_say_long_calls(s->out, s->study);
}

static void say_sampling(const speech *s)
{
    if (s->job->recorded_share < 1)
        fprintf(s->out,
                "Recording was on for %s of the run: totals cover that part, and figures for the "
                "whole are estimates.\n",
                gw_show_percentage(s->job->recorded_share).text);
}

static void say_clocks(const speech *s)
{
    const gw_input *input = &s->study->input;
    int64_t bound = 0;
    GW_EACH (clock, &input->clocks)
        bound = clock->below == GW_NULL || clock->above == GW_NULL || bound == GW_NULL
                    ? GW_NULL
                    : gw_max(bound, gw_max(clock->below, clock->above));
    const char *noun = s->job->hosts == (int64_t)input->clocks.count ? "hosts" : "clocks";
    if (input->ranks.count == 1 || !input->aligned)
        return;
    bool shifted = false;
    GW_EACH (clock, &input->clocks)
        shifted |= clock->source != GW_CLOCK_REFERENCE && clock->source != GW_CLOCK_UNSHIFTED;
    if (input->clocks.count == 1)
        fputs("All ranks share one clock. ", s->out);
    else if (!shifted)
        fprintf(s->out, "The %zu clocks agree as they are. ", input->clocks.count);
    else if (bound == GW_NULL)
        fprintf(s->out, "%zu %s, not all with a bound on their offset. ", input->clocks.count,
                noun);
    else
        fprintf(s->out, "%zu %s aligned to within %s at worst. ", input->clocks.count, noun,
                gw_show_duration(bound).text);
}

static void say_losses(const speech *s)
{
    int64_t missing = s->job->size - s->job->recorded, incomplete = s->job->incomplete - missing;
    if (missing)
        fprintf(s->out, "%" PRId64 " of %" PRId64 " ranks left no trace.%s", missing, s->job->size,
                incomplete ? " " : "");
    if (incomplete)
        fprintf(s->out, "%" PRId64 " %s incomplete.", incomplete,
                incomplete == 1 ? "rank's trace is" : "ranks' traces are");
    if (!missing && !incomplete)
        fputs("No data was lost.", s->out);
}

char *gw_verdict_text(const gw_study *study, bool whole_hosts)
{
    gw_draft draft;
    gw_draft_open(&draft);
    const gw_judgement *j = &study->judgement;
    speech s = {draft.out, study, j, gw_result_row(study->results, GW_R_VERDICT, 0),
                gw_result_row(study->results, GW_R_JOB, 0)};
    bool crashed = false;
    char *endings = gw_describe_endings(study, &crashed);
    fputs(crashed && !gw_study_hangs(study) ? endings : "", s.out);
    if (study->hang.kind == GW_HANG_UNPROVEN)
        gw_say_possible_hang(s.out, study);
    else if (gw_study_hangs(study))
        gw_say_hang(s.out, study);
    else if (j->verdict == GW_VERDICT_STRAGGLER)
        say_straggler(&s, whole_hosts);
    else if (j->verdict == GW_VERDICT_ROTATING)
        fprintf(s.out,
                "The late rank changes from step to step: with balance the run would be %.2fx "
                "faster.\n",
                s.verdict->speedup);
    else if (j->verdict == GW_VERDICT_TRANSFER)
        say_transfer(&s);
    else if (j->verdict == GW_VERDICT_BALANCED)
        say_balanced(&s);
    else
        say_unknown(&s);
    if (j->culprit_count && study->hang.kind == GW_HANG_NONE) {
        say_waiting(&s);
        say_cause(&s);
        say_idle_peer(&s);
    }
    say_finding(&s, "after_steps");
    fputs(crashed && !gw_study_hangs(study) ? "" : endings, s.out);
    free(endings);
    say_sampling(&s);
    say_clocks(&s);
    say_losses(&s);
    return gw_draft_close(&draft);
}
