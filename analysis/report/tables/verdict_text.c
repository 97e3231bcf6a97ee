/* The verdict in plain words. */
#include <string.h>

#include "analysis/report/tables/sentences.h"

typedef struct {
    FILE *out;
    const gw_analysis *a;
    const gw_diagnosis *d;
    const gw_job_result *job;
} speech;

/* Ends a sentence that says under which condition. */
static void say_gain(const speech *s, gw_gain gain)
{
    fprintf(s->out, " the run would be %s faster", gw_show_gain(gain.speedup).text);
    if (gain.high < gw_policy.largest_speedup)
        fprintf(s->out, " (%.2f to %.2f)", gain.low, gain.high);
    else if (!isnan(gain.low) && gain.speedup < gw_policy.largest_speedup)
        fprintf(s->out, " (%.2f or more)", gain.low);
    fputs(".\n", s->out);
}

/* Blame includes waits that compute hides. Those cost nothing, and the ledger leaves them out. */
static void say_waiting(const speech *s)
{
    const gw_culprits *culprits = &s->d->culprits;
    size_t others = s->a->model.ranks.count - culprits->ranks.count;
    int64_t blame = 0, idle = 0;
    for (size_t rank = 0; rank < s->a->model.ranks.count; rank++) {
        if (culprits->is_culprit[rank])
            blame += s->d->ranks[rank].blame;
        else
            idle += s->a->ledger.ranks[rank].accounts[GW_LATE_PEER];
    }
    blame = gw_min(blame, idle);
    if (!s->d->lead->operation || blame == 0)
        return;
    gw_shown share =
        gw_show_percentage(fmin(1, gw_ratio(blame, s->a->steps.judged_time) / (double)others));
    const char *whom = culprits->ranks.count == 1 ? "it" : "them";
    const char *noun = s->a->input.shares ? "GPU" : "rank";
    if (others == 1)
        fprintf(s->out, "The other %s waits %s of its time for %s", noun, share.text, whom);
    else
        fprintf(s->out, "The other %zu %ss wait %s of their time for %s", others, noun, share.text,
                whom);
    gw_say(s->out, ", mostly in ", gw_name_operations(s->a, s->d->lead->operation, true), ".\n");
}

static void say_causes(const speech *s)
{
    const gw_culprits *culprits = &s->d->culprits;
    const gw_cause *worst = culprits->causes.items;
    GW_EACH (cause, &culprits->causes) {
        size_t rank = (size_t)cause->rank;
        if (cause->rank != worst->rank)
            break;
        if (cause == worst && culprits->are_occasional) {
            gw_say(s->out, "", gw_name_rank(s->a, rank, true), "");
            fprintf(s->out, " is late in only %" PRId64 " of %zu %s.\n", cause->late_steps,
                    s->a->steps.judged_count, gw_word_for_steps(s->a));
        }
        fputs(cause == worst ? "Cause" : "Cause too", s->out);
        if (culprits->ranks.count > 1)
            gw_say(s->out, " on ", gw_name_rank(s->a, rank, false), "");
        if (s->a->steps.judged_count > 1)
            fprintf(s->out, ", in %s %s", culprits->are_occasional ? "such a" : "a",
                    gw_has_steps(s->a) ? "step" : "stretch");
        gw_say(s->out, ": ", gw_cause_sentence(s->a, cause), "\n");
    }
}

static void say_other_gain(const speech *s, gw_remedy remedy, gw_gain if_removed)
{
    if (remedy == GW_EITHER)
        fprintf(s->out, "If that excess can be removed and need not be shared, the gain is %s.\n",
                gw_show_gain(if_removed.speedup).text);
}

static void say_straggler(const speech *s, const char *hosts)
{
    const gw_culprits *culprits = &s->d->culprits;
    bool one = hosts ? !strchr(hosts, ',') : culprits->ranks.count == 1;
    if (hosts) {
        gw_say(s->out, one ? "Host " : "Hosts ", gw_short_name(hosts, 40), "");
        gw_say(s->out, " (", gw_name_ranks(s->a, &culprits->ranks, false), ")");
    } else {
        gw_say(s->out, "",
               one ? gw_name_rank_and_place(s->a, (size_t)*culprits->ranks.items)
                   : gw_name_ranks(s->a, &culprits->ranks, true),
               "");
    }
    fprintf(s->out,
            culprits->remedy == GW_REMOVE ? " %s the job back: without %s delay"
                                          : " %s the job back: with %s excess shared out",
            one ? "holds" : "hold", one ? "its" : "their");
    say_gain(s, s->d->lead->gain);
    say_other_gain(s, culprits->remedy, culprits->if_removed);
    say_waiting(s);
    say_causes(s);
}

static const char *headline_of(const speech *s)
{
    const gw_finding *lead = s->d->lead;
    static const char *const host[] = {
        [GW_COPYING] = "Copies hold the job back: if they took no time",
        [GW_HOST_WORK] = "Work on the host holds the job back: with that out of the way",
        [GW_HOST_LAUNCH] = "Launching kernels holds the job back: if that cost nothing",
        [GW_HOST_SYNC] = "Synchronising holds the job back: without it",
        [GW_HOST_NO_CORE] = "A lack of cores holds the job back: with one for each rank"};
    switch (s->d->verdict) {
    case GW_VERDICT_ROTATING:
        return lead->rotating.remedy == GW_REMOVE
                   ? "The ranks take turns at being late: without their pauses"
               : lead->rotating.pauses ? "The ranks take turns at being late: with even work"
                                       : "Jitter holds the job back: with all ranks equally quick";
    case GW_VERDICT_HOST:
        return lead->host.alone ? host[lead->host.reason]
                                : "The host holds the job back: if the GPU never waited for it";
    case GW_VERDICT_TRANSFER:
        return "Communication holds the job back: with free transfers";
    case GW_VERDICT_IO:
        return "File I/O holds the job back: if it took no time";
    default:
        return lead->structural.role ? "Unequal roles hold the job back: with their work shared out"
               : s->a->peers.has_pipeline
                   ? "The pipeline holds the job back: without its fill and drain"
                   : "The job's structure holds it back: if no rank had to wait";
    }
}

static void say_lead(const speech *s, const char *hosts)
{
    const gw_finding *lead = s->d->lead;
    if (s->d->verdict == GW_VERDICT_STRAGGLER) {
        say_straggler(s, hosts);
    } else {
        if (lead->kind == GW_FOUND_SLOW_LINK)
            gw_say_link_headline(s->out, s->a);
        else
            fputs(headline_of(s), s->out);
        say_gain(s, lead->gain);
        if (s->d->verdict == GW_VERDICT_ROTATING)
            say_other_gain(s, lead->rotating.remedy, lead->rotating.if_removed);
        gw_say(s->out, "", gw_finding_evidence(s->a, lead), "\n");
    }
    gw_say_history(s->out, s->a);
    if (!gw_segment_is_whole(s->a->model.segment)) {
        if (!gw_main_slowdown(s->a->history))
            fprintf(s->out, "This shows in %s of the run. ",
                    gw_show_percentage(fmin(1, lead->extent)).text);
        gw_say(s->out, "The gain is the whole run's, and the details are as seen ",
               gw_name_segment(s->a), ".\n");
    }
    gw_say(s->out, "Try: ", gw_finding_advice(s->a, lead), "\n");
    gw_say_missing_lines(s->out, gw_finding_location(lead));
}

static gw_shown share_of(const speech *s, int64_t time)
{
    return gw_show_percentage(gw_ratio(time, s->a->whole->judged_time));
}

static void say_balanced(const speech *s)
{
    fputs(s->a->model.ranks.count == 1
              ? "Nothing holds the job back"
              : "The job is balanced: no rank, host or transfer holds it back by much",
          s->out);
    fprintf(s->out, ".\nIt computes %s of the time",
            share_of(s, s->a->whole->accounts[GW_COMPUTE]).text);
    if (s->a->model.ranks.count > 1)
        fprintf(
            s->out, ", and waits %s. With free communication it would be %.2fx faster",
            share_of(s, s->a->whole->accounts[GW_LATE_PEER] + s->a->whole->accounts[GW_STRUCTURAL])
                .text,
            s->a->whole->free_transfers.speedup);
    fputs(".\n", s->out);
    const gw_finding_result *largest =
        s->a->whole->findings.count ? gw_result_row(s->a->results, GW_R_FINDINGS, 0) : NULL;
    if (largest && largest->speedup >= gw_policy.balance_matters)
        fprintf(s->out, "The largest finding gains %.2fx. %s\n", largest->speedup,
                largest->evidence);
}

static void say_unknown(const speech *s)
{
    static const char *const doubts[] = {
        [GW_DOUBT_CLOCKS] = "the ranks' clocks could not be aligned.",
        [GW_DOUBT_NO_EVENTS] = "the traces hold no GPU events and no MPI calls.",
        [GW_DOUBT_DISTURBED] =
            "in every step after start-up, recording paused, --metrics held a rank up or a graph "
            "was not traced.\nTry: Record several whole steps in a row, with --graph-nodes all.",
        [GW_DOUBT_TOO_SHORT] =
            "the job does too little after start-up to be judged.\nTry: Record a longer run.",
        [GW_DOUBT_NO_MATCHES] =
            "no NCCL or MPI operation could be matched across ranks, so a rank that "
            "waits for another cannot be told from one that works.\nTry: If the ranks "
            "meet in a kernel, name it with --collective-kernels. If the files are of different "
            "runs, name those of one.",
        [GW_DOUBT_ONE_OF_MANY] = "there is one rank's trace, so there are no ranks to compare.",
        [GW_DOUBT_UNMATCHED] =
            "of the time goes to operations with ranks that left no record of them, and "
            "may be wait for those.\nTry: Record every rank, with NCCL 2.24 or later.",
        [GW_DOUBT_UNKNOWN_MPI] =
            "of the time goes to probes and to loops that poll MPI, and "
            "may be work, wait or transfer.\nTry: Look at them in the timeline (--format html).",
        [GW_DOUBT_HELD_QUEUES] =
            "of the time a GPU is idle with work queued, for no reason that the trace "
            "shows.\nTry: Check whether other processes use the GPUs.",
        [GW_DOUBT_KERNEL_GAPS] =
            "no rank or host is at fault, but much of the time lies between kernels.",
        [GW_DOUBT_FEW_STEPS] = "one rank is late, in too few steps to tell that from chance.\nTry: "
                               "Record ten steps or more.",
        [GW_DOUBT_LITTLE_JUDGED] =
            "too little of the run could be judged.\nTry: Name what marks a step with --step-at.",
        [GW_DOUBT_UNEXPLAINED_WAIT] =
            "ranks wait much of the time, for no reason that a replay can remove.\n"
            "Try: See who waits for whom with --section waits-for.",
        [GW_DOUBT_BETWEEN_WINDOWS] =
            "the windows show nothing wrong, but most of the run went at another pace than "
            "theirs.\nTry: See when with --section pace, and record that part in full.",
        [GW_DOUBT_BETWEEN_REPLAYS] =
            "the graph replays that were traced show nothing wrong, but the other steps were "
            "slower.\nTry: Record with --graph-nodes all.",
        [GW_DOUBT_ONLY_WHEN_TRACED] =
            "the graph replays that were traced show a delay that most others are too quick to "
            "have.\nTry: Record with --graph-nodes all.",
    };
    gw_doubt doubt = s->d->doubt;
    gw_stretch part = gw_analysed(&s->a->input);
    if (doubt == GW_DOUBT_NO_EVENTS && part.end > part.start &&
        gw_stretches_overlap(s->a->input.pauses, part.start, part.end) == gw_length(part)) {
        fputs("No verdict: recording was off in this part of the run.\n", s->out);
        return;
    }
    bool has_share = doubt >= GW_DOUBT_UNMATCHED && doubt <= GW_DOUBT_HELD_QUEUES;
    fprintf(s->out, "No verdict: %s%s%s\n",
            has_share ? share_of(s, s->a->whole->accounts[GW_NOT_UNDERSTOOD]).text : "",
            has_share ? " " : "", doubts[doubt]);
    if (doubt == GW_DOUBT_NO_EVENTS)
        fputs(s->a->model.imported ? "Try: Record the GPU too: activities=[ProfilerActivity.CPU, "
                                     "ProfilerActivity.CUDA] "
                                     "for PyTorch's profiler, or -t cuda for nsys.\n"
                                   : "Try: See what can be recorded here with gpuwrap --check.\n",
              s->out);
    gw_say_long_calls(s->out, s->a);
}

static void say_coverage(const speech *s)
{
    if (!s->a->whole->judged || s->a->hang.kind != GW_HANG_NONE ||
        (s->d->doubt != GW_NO_DOUBT && s->d->doubt != GW_DOUBT_LITTLE_JUDGED &&
         s->d->doubt != GW_DOUBT_BETWEEN_WINDOWS))
        return;
    fprintf(s->out, "This covers %s of the time after %s of start-up.\n",
            gw_show_percentage(s->job->judged_share).text,
            gw_show_duration(s->job->startup_ns).text);
}

static void say_sampling(const speech *s)
{
    if (s->a->history->groups.count)
        fprintf(s->out,
                "Windows recorded %s of the run in full. Gains and shares weigh each by the "
                "time that it stands for, and totals cover the windows alone.\n",
                gw_show_percentage(s->job->recorded_share).text);
    else if (s->job->recorded_share < 1)
        fprintf(s->out,
                "Recording was on for %s of the run: totals cover that part, and figures for the "
                "whole are estimates.\n",
                gw_show_percentage(s->job->recorded_share).text);
    if (s->job->estimated_share > 0)
        fprintf(s->out,
                "The times of %s of the kernels are estimates: their CUDA graphs were timed as a "
                "whole. %s\n",
                gw_show_percentage(s->job->estimated_share).text,
                gw_rests_on_traced_replays(gw_summary_figures(s->a->summary))
                    ? "The verdict rests on the replays that were traced."
                    : "Which kernel in a graph is slow is known only from the replays that were "
                      "traced.");
}

static void say_clocks(const speech *s)
{
    const gw_input *input = &s->a->input;
    int64_t bound = 0;
    GW_EACH (clock, &input->clocks)
        bound = clock->below == GW_NULL || clock->above == GW_NULL || bound == GW_NULL
                    ? GW_NULL
                    : gw_max(bound, gw_max(clock->below, clock->above));
    const char *noun = s->job->hosts == (int64_t)input->clocks.count ? "hosts" : "clocks";
    if (s->job->recorded == 1 || !input->aligned)
        return;
    bool shifted = false;
    GW_EACH (clock, &input->clocks)
        shifted |= clock->source != GW_CLOCK_REFERENCE && clock->source != GW_CLOCK_UNSHIFTED;
    if (input->clocks.count == 1)
        fputs(" All ranks share one clock.", s->out);
    else if (!shifted)
        fprintf(s->out, " The %zu clocks agree as they are.", input->clocks.count);
    else if (bound == GW_NULL)
        fprintf(s->out, " %zu %s, not all with a bound on their offset.", input->clocks.count,
                noun);
    else
        fprintf(s->out, " %zu %s aligned to within %s at worst.", input->clocks.count, noun,
                gw_show_duration(bound).text);
}

static void say_losses(const speech *s)
{
    int64_t missing = s->job->size - s->job->recorded, incomplete = s->job->incomplete - missing;
    if (missing)
        fprintf(s->out, " %" PRId64 " of %" PRId64 " ranks left no trace.", missing, s->job->size);
    if (incomplete)
        fprintf(s->out, " %" PRId64 " %s incomplete.", incomplete,
                incomplete == 1 ? "rank's trace is" : "ranks' traces are");
    /* Another tool's losses are not known, and a warning may tell of a file that was skipped. */
    if (!missing && !incomplete && !s->a->model.imported &&
        gw_result_count(s->a->results, GW_R_WARNINGS) == 0)
        fputs(" No data was lost.", s->out);
}

/* One line on how far the verdict can be trusted. Each sentence brings the space before it. */
static void say_basis(speech s)
{
    FILE *out = s.out;
    gw_draft line;
    gw_draft_open(&line);
    s.out = line.out;
    say_clocks(&s);
    say_losses(&s);
    char *text = gw_draft_close(&line);
    fputs(text + (*text == ' '), out);
    free(text);
}

static void say_extent(speech s)
{
    const gw_analysis *a = s.a;
    say_sampling(&s);
    for (size_t i = 0; i < gw_result_count(a->results, GW_R_FINDINGS); i++) {
        const gw_finding_result *finding = gw_result_row(a->results, GW_R_FINDINGS, i);
        if (strcmp(finding->kind, gw_finding_names[GW_FOUND_AFTER_STEPS]) == 0 &&
            a->hang.kind == GW_HANG_NONE)
            fprintf(s.out, "%s\n", finding->evidence);
    }
    say_coverage(&s);
    say_basis(s);
}

char *gw_verdict_text(const gw_analysis *a, const char *hosts)
{
    gw_draft draft;
    gw_draft_open(&draft);
    speech s = {draft.out, a, &a->diagnosis, gw_result_row(a->results, GW_R_JOB, 0)};
    bool crashed = false;
    char *endings = a->input.is_latest ? gw_copy_text("") : gw_describe_endings(a, &crashed);
    crashed |= s.d->doubt == GW_DOUBT_TOO_SHORT;
    fputs(crashed && !gw_hangs(a) ? endings : "", s.out);
    if (a->hang.kind != GW_HANG_NONE)
        gw_say_hang(s.out, a);
    else if (a->history->lead)
        gw_say_slowdown_lead(s.out, a);
    else if (s.d->lead)
        say_lead(&s, hosts);
    else if (s.d->verdict == GW_VERDICT_BALANCED)
        say_balanced(&s);
    else
        say_unknown(&s);
    if (a->hang.kind != GW_HANG_NONE || (!a->history->lead && !s.d->lead))
        gw_say_history(s.out, a);
    gw_say_port_lead(s.out, a, crashed || gw_hangs(a));
    fputs(crashed && !gw_hangs(a) ? "" : endings, s.out);
    free(endings);
    if (!a->input.is_latest)
        say_extent(s);
    char *text = gw_draft_close(&draft), *end = text + strlen(text);
    if (end > text && end[-1] == '\n')
        end[-1] = '\0';
    return text;
}
