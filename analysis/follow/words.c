#include "analysis/follow/words.h"

#include <inttypes.h>

#include "analysis/report/phrase.h"
#include "analysis/report/tables/tables.h"
#include "base/text.h"

enum {
    USUAL_RANKS = 5,
    NAME_WIDTH = 40,
};

static int first_line_length(const char *text)
{
    return (int)strcspn(text, "\n");
}

char *gw_verdict_line(const gw_judgement *judgement)
{
    const gw_verdict_result *verdict = gw_verdict_of(judgement);
    const gw_job_result *job = gw_result_row(&judgement->results, GW_R_JOB, 0);
    gw_draft line;
    gw_draft_open(&line);
    fprintf(line.out, "%s: %.*s", verdict->kind, first_line_length(verdict->text), verdict->text);
    if (verdict->where)
        fprintf(line.out, " Where: %s.", verdict->where);
    if (job->step_ns != GW_NULL && !gw_stuck_time(judgement))
        fprintf(line.out, " A step takes %s.", gw_show_duration(job->step_ns).text);
    return gw_draft_close(&line);
}

char *gw_pace_line(const gw_job_state *state, double slowed)
{
    const char *word = slowed > 1 ? "slower" : "faster";
    double factor = slowed > 1 ? slowed : 1 / slowed;
    if (state->is_unseen)
        return gw_format("%s: The job has become %.2fx %s, or does other work.", word, factor,
                         word);
    if (isnan(state->tempo.step))
        return gw_format("%s: The job has become %.2fx %s.", word, factor, word);
    return gw_format("%s: The job has become %.2fx %s. A step takes %s.", word, factor, word,
                     gw_show_duration(llrint(state->tempo.step)).text);
}

char *gw_late_line(const gw_live_process *late, double slowed)
{
    const gw_trace *trace = &late->newest->trace;
    return gw_format("late: Rank %" PRId64 " (%.64s) takes longer outside MPI than it did. The job "
                     "has become %.2fx slower, or does other work.",
                     trace->process.rank, trace->host ? trace->host : "unknown host", slowed);
}

char *gw_doubt_line(const gw_judgement *doubt)
{
    if (doubt && doubt->refusal)
        return gw_format("No verdict: %s.", doubt->refusal);
    const char *text = doubt && gw_verdict_is(doubt, GW_VERDICT_UNKNOWN)
                           ? gw_verdict_of(doubt)->text
                           : "No verdict: too few steps have been recorded.";
    return gw_format("%.*s", first_line_length(text), text);
}

static int64_t size_of(const gw_live *live)
{
    int64_t size = 0;
    GW_EACH (process, &live->processes) {
        const gw_process_row *row = &process->newest->trace.process;
        size = gw_max(size, gw_max(row->size, row->rank + 1));
    }
    return size;
}

static char *name_job(const gw_live *live)
{
    const gw_trace *trace = &(live->first ? live->first : live->processes.items)->newest->trace;
    char *program = gw_short_name(trace->program ? trace->program : "a program", NAME_WIDTH);
    int64_t size = size_of(live);
    char *name = gw_format("%s on %" PRId64 " rank%s", program, size, size > 1 ? "s" : "");
    free(program);
    return name;
}

char *gw_job_line(const gw_live *live, bool is_another)
{
    char *name = name_job(live);
    char *line = gw_format(
        is_another ? "restarted: Following a new attempt, of %s." : "started: Following %s.", name);
    free(name);
    return line;
}

char *gw_silence_line(const gw_live *live, const gw_numbers *silent)
{
    const gw_live_process *first = live->processes.items;
    while (!first->counts || !first->silent_for)
        first++;
    const char *host = first->newest->trace.host;
    char *ranks = gw_fold_ranks(silent->items, silent->count),
         *shown = gw_short_ranks(ranks, NAME_WIDTH);
    char *line = gw_format(
        "silent: %s %s (%.64s%s) %s written nothing for %s.", silent->count > 1 ? "Ranks" : "Rank",
        shown, host ? host : "unknown host", silent->count > 1 ? " for the first" : "",
        silent->count > 1 ? "have" : "has", gw_show_duration(first->silent_for).text);
    free(shown);
    free(ranks);
    return line;
}

static const gw_live_process *first_failure(const gw_live *live)
{
    const gw_live_process *first = NULL;
    GW_EACH (process, &live->processes) {
        const gw_ending_row *ending = &process->newest->ending;
        bool is_well = ending->kind == GW_ENDING_EXIT && gw_known_or(ending->code, 0) == 0;
        if (process->counts && !is_well && (!first || process->last < first->last))
            first = process;
    }
    return first;
}

bool gw_ended_well(const gw_live *live)
{
    return live->first && !first_failure(live) && (int64_t)live->processes.count >= size_of(live);
}

char *gw_ending_line(const gw_live *live)
{
    if (!live->processes.count)
        return gw_format("ended: The traces in %s are gone.", live->folder);
    const gw_live_process *failure = first_failure(live);
    size_t size = GW_SHELL_WORD_SIZE(strlen(live->folder));
    char *word = gw_allocate(size, 1),
         *how = failure ? gw_name_ending(&failure->newest->ending) : NULL;
    gw_draft line;
    gw_draft_open(&line);
    if (!failure)
        fputs("ended: The job has ended.", line.out);
    else
        fprintf(line.out, "ended: The job has %s; first was rank %" PRId64 " (%s).",
                how ? "ended" : "been killed, or no longer records",
                failure->newest->trace.process.rank, how ? how : "its trace stops");
    fprintf(line.out, " For the whole run: gpuwrap-report %s",
            gw_text_shell_word(live->folder, word, size));
    free(how);
    free(word);
    return gw_draft_close(&line);
}

static void print_line(FILE *out, size_t width, const char *indent, char *text)
{
    gw_print_wrapped(out, text, indent, "  ", width);
    free(text);
}

static void print_pace(FILE *out, const gw_job_state *state, size_t width)
{
    char *usual =
        fabs(state->slowdown) >= 0.05
            ? gw_format(", %s %s than usual", gw_show_percentage(fabs(state->slowdown)).text,
                        state->slowdown > 0 ? "longer" : "shorter")
            : gw_copy_text("");
    if (!isnan(state->tempo.step))
        print_line(out, width, "",
                   gw_format("A step takes %s%s.", gw_show_duration(llrint(state->tempo.step)).text,
                             usual));
    else
        print_line(out, width, "",
                   gw_format("No steps were found%s%s.", *usual ? "; the work takes" : "",
                             usual + (*usual == ',')));
    free(usual);
}

static void print_slowest(FILE *out, const gw_results *results, size_t most, size_t width)
{
    const gw_job_result *job = gw_result_row(results, GW_R_JOB, 0);
    gw_numbers rows = gw_slowest_ranks(results, most);
    if (gw_result_count(results, GW_R_RANKS) < 2)
        rows.count = 0;
    fputs(rows.count ? "\nSlowest ranks, by time beyond peers\n" : "", out);
    GW_EACH (row, &rows) {
        const gw_rank_result *rank = gw_result_row(results, GW_R_RANKS, (size_t)*row);
        char *host = gw_short_name(rank->host ? rank->host : "-", width - 30);
        fprintf(out, "  %6s  rank %-5" PRId64 " %s",
                gw_show_percentage(gw_ratio(rank->excess_ns, job->steady_ns)).text, rank->rank,
                host);
        if (rank->gpu != GW_NULL)
            fprintf(out, ", GPU %" PRId64, rank->gpu);
        fputc('\n', out);
        free(host);
    }
    free(rows.items);
}

static void print_verdict(FILE *out, const gw_judgement *judgement, const gw_report *report,
                          size_t width)
{
    const gw_verdict_result *verdict = gw_verdict_of(judgement);
    int length = first_line_length(verdict->text);
    fputs(!report->colour ? "" : verdict->ranks ? "\033[1;31m" : "\033[1m", out);
    char *headline = gw_format("%.*s", length, verdict->text);
    print_line(out, width, "", headline);
    fputs(report->colour ? "\033[0m" : "", out);
    print_line(out, width, "  ",
               gw_copy_text(verdict->text + length + (verdict->text[length] == '\n')));
}

char *gw_panel(const gw_job_state *state, const gw_live *live, const gw_report *report,
               size_t width)
{
    const gw_judgement *judgement = gw_job_state_verdict(state);
    gw_draft panel;
    gw_draft_open(&panel);
    fputc('\n', panel.out);
    if (!judgement) {
        print_line(panel.out, width, "",
                   live->first ? gw_doubt_line(state->doubt)
                               : gw_format("Waiting for a job in %s.", live->folder));
        return gw_draft_close(&panel);
    }
    print_verdict(panel.out, judgement, report, width);
    if (state->standstill)
        return gw_draft_close(&panel);
    fputc('\n', panel.out);
    print_pace(panel.out, state, width);
    int64_t age = gw_max(0, gw_known_or(live->now, judgement->time.end) - judgement->time.end);
    print_line(panel.out, width, "",
               gw_format("Judged %" PRId64 " s ago, on %s of the job.", age / GW_SECOND,
                         gw_show_duration(judgement->time.end - judgement->time.start).text));
    print_slowest(panel.out, &judgement->results, (size_t)gw_known_or(report->top, USUAL_RANKS),
                  width);
    return gw_draft_close(&panel);
}
