/* A slowdown in plain words. */
#include <string.h>
#include <time.h>

#include "analysis/report/tables/sentences.h"

char *gw_name_wall_clock(int64_t wall)
{
    time_t seconds = (time_t)(wall / GW_SECOND);
    struct tm local;
    char text[64];
    tzset();
    if (wall == GW_NULL || !localtime_r(&seconds, &local) ||
        !strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S %z", &local))
        return NULL;
    return gw_copy_text(text);
}

static gw_shown show_time(const gw_analysis *a, int64_t time)
{
    return gw_show_duration(time - a->input.start);
}

static void say_onset(FILE *out, const gw_analysis *a, const gw_slowdown_result *row)
{
    gw_shown earliest = show_time(a, row->earliest), start = show_time(a, row->start);
    bool is_exact = strcmp(earliest.text, start.text) == 0;
    fputs(row->gradual ? "The job gradually became " : "The job became ", out);
    gw_say_ratio(out, 1 + row->slowdown);
    if (is_exact)
        fprintf(out, "%s %s into the run", row->gradual ? " from about" : " at", start.text);
    else
        fprintf(out, " between %s and %s into the run", earliest.text, start.text);
    if (row->wall)
        fprintf(out, " (%s%s)", is_exact ? "" : "by ", row->wall);
    int64_t last = row->start + row->duration_ns;
    bool is_out_of_sight = a->history->source != GW_BY_PROGRESS &&
                           gw_stretches_overlap(a->input.pauses, last, gw_analysed(&a->input).end) >
                               gw_policy.lasting_fault;
    if (row->end == GW_NULL && is_out_of_sight)
        fprintf(out, ", and was still slow when last recorded, at %s.\n", show_time(a, last).text);
    else if (row->end == GW_NULL)
        fputs(", and did not recover.\n", out);
    else
        fprintf(out, ", and recovered after %s.\n", gw_show_duration(row->duration_ns).text);
}

static void say_who(FILE *out, const gw_analysis *a, const gw_slowdown *slowdown, const char *hosts)
{
    if (hosts) {
        gw_say(out, strchr(hosts, ',') ? "It comes from hosts " : "It comes from host ",
               gw_short_name(hosts, 40), "");
        gw_say(out, " (", gw_name_ranks(a, &slowdown->ranks, false), ")");
    } else if (slowdown->ranks.count == 1) {
        gw_say(out, "", gw_name_rank_and_place(a, (size_t)*slowdown->ranks.items), " slowed");
    } else if (slowdown->ranks.count) {
        gw_say(out, "", gw_name_ranks(a, &slowdown->ranks, true), " slowed");
    } else if (a->input.ranks.count == 1) {
        fputs("What changed", out);
    } else {
        fputs(slowdown->slowed == GW_SLOWED_ALL ? "All ranks slowed together"
                                                : "The ranks slowed unevenly",
              out);
    }
}

static void say_what(FILE *out, const gw_analysis *a, const gw_slowdown *slowdown)
{
    const gw_cause *cause = &slowdown->cause;
    const gw_side *before = &slowdown->sides[GW_BEFORE];
    const char *name = gw_input_text(&a->input, cause->name);
    if (slowdown->ranks.count == 1 || a->input.ranks.count == 1)
        fputs(": ", out);
    else
        gw_say(out, ": on ", gw_name_rank(a, (size_t)cause->rank, false), ", ");
    if (name)
        gw_say(out, "", gw_short_name(name, 60), " takes");
    else
        fputs(cause->resource == GW_ON_KERNELS  ? "its kernels take"
              : cause->resource == GW_ON_COPIES ? "its copies take"
              : before->has_gpu                 ? "its GPU waits for the host for"
                                                : "its own work takes",
              out);
    if (before->steps)
        fprintf(out, " %s of a step instead of %s", gw_show_duration(cause->time).text,
                gw_show_duration(cause->usual).text);
    else
        fprintf(out, " %s more of the time",
                gw_show_percentage(
                    gw_ratio(cause->time - cause->usual, gw_per_unit(before, before->time)))
                    .text);
    if (cause->where.place) {
        fputs(name ? "; it is launched" : "; the difference is", out);
        gw_say_location(out, &cause->where);
    }
}

static void say_ranks(FILE *out, const gw_analysis *a, const gw_slowdown *slowdown,
                      const char *hosts)
{
    const gw_cause *cause = &slowdown->cause;
    const char *reason = cause->resource == GW_ON_HOST ? gw_host_reason_words(cause->reason) : "";
    const char *activity = gw_activity_at(&cause->where);
    say_who(out, a, slowdown, hosts);
    if (cause->time > cause->usual) {
        say_what(out, a, slowdown);
        fprintf(out, "%s%s.\n", activity ? ", " : "", activity ? activity : reason);
        return;
    }
    if (slowdown->slowed != GW_SLOWED_ALL)
        fputs(", and the others wait", out);
    else if (!slowdown->is_inside_mpi)
        fputs(", outside MPI", out);
    if (cause->reason == GW_REASON_STARVED)
        reason = ", for want of a core";
    fprintf(out, "%s%s.\n", *reason ? "; the time is lost" : "", reason + (*reason == ','));
}

static void say_cause(FILE *out, const gw_analysis *a, const gw_slowdown *slowdown,
                      const char *hosts)
{
    const gw_cause *cause = &slowdown->cause;
    const gw_gpu_clock *clocks = slowdown->clocks;
    bool is_alone = a->input.ranks.count == 1;
    if (slowdown->slowed == GW_SLOWED_BETWEEN && !is_alone)
        fputs(gw_slowdown_is_seen(slowdown) ? "No one rank's own work accounts for that.\n"
                                            : "All ranks spend the difference in MPI.\n",
              out);
    else if (cause->time > cause->usual || (slowdown->slowed != GW_SLOWED_UNKNOWN && !is_alone))
        say_ranks(out, a, slowdown, hosts);
    if (cause->reason == GW_REASON_THROTTLED) {
        char *reasons = gw_name_throttle_reasons(clocks[GW_DURING].reasons);
        gw_say(out, "Then the GPU of ", gw_name_rank(a, (size_t)cause->rank, false), "");
        fprintf(out, " was throttled from %.0f to %.0f MHz (%s).\n", clocks[GW_BEFORE].mhz,
                clocks[GW_DURING].mhz, reasons ? reasons : "unknown");
        free(reasons);
    }
}

char *gw_slowdown_text(const gw_analysis *a, const gw_slowdown *slowdown,
                       const gw_slowdown_result *row, const gw_reasons *reasons, bool whole_hosts)
{
    gw_draft draft;
    gw_draft_open(&draft);
    FILE *out = draft.out;
    say_onset(out, a, row);
    if (row->step_ns != GW_NULL)
        fprintf(out, "A step takes %s instead of %s", gw_show_duration(row->step_ns).text,
                gw_show_duration(row->step_before_ns).text);
    else if (row->seen)
        fputs("The same work takes longer", out);
    if (row->seen) {
        gw_say_chief_reason(out, reasons);
        fputs(".\n", out);
    }
    say_cause(out, a, slowdown, whole_hosts ? row->hosts : NULL);
    if (slowdown->port.port.name != GW_NULL) {
        fputs("At the same time: ", out);
        gw_say_port_fault(out, a, &slowdown->port);
        fputc('\n', out);
    }
    if (!row->seen)
        fprintf(out, "No window shows the job %s, so its work may have changed.\n",
                slowdown->sides[GW_DURING].time ? "before that" : "in that time");
    char *text = gw_draft_close(&draft);
    text[strlen(text) - 1] = '\0';
    return text;
}

static void say_others(FILE *out, const gw_analysis *a)
{
    size_t others = a->history->slowdowns.count - 1;
    if (others)
        fprintf(out, "It slowed %zu more time%s: see --section slowdowns.\n", others,
                others == 1 ? "" : "s");
}

char *gw_slowdown_advice(const gw_analysis *a, const gw_slowdown *slowdown)
{
    gw_cause cause = slowdown->cause;
    if (slowdown->port.port.name != GW_NULL)
        return gw_copy_text(
            gw_port_advice(a, &(gw_finding){slowdown->port.kind, .ports.worst = slowdown->port}));
    if (gw_advice_at(&cause.where) || cause.reason == GW_REASON_THROTTLED ||
        cause.reason == GW_REASON_STARVED || cause.reason == GW_REASON_STOPPED)
        return gw_culprits_advice(a, &(gw_culprits){.causes = {&cause, 1, 1}});
    return gw_copy_text("Look in the logs of the job and its hosts for what began then.");
}

void gw_say_slowdown_lead(FILE *out, const gw_analysis *a)
{
    const gw_slowdown *lead = a->history->lead;
    const gw_slowdown_result *row = gw_slowdown_row(a, lead);
    fprintf(out, "%s\nIt has cost %s", row->text, gw_show_duration(row->lost_ns).text);
    if (row->speedup >= gw_policy.worth_listing)
        fprintf(out, ": at its former pace the run would be %s faster",
                gw_show_gain(row->speedup).text);
    fputs(".\n", out);
    say_others(out, a);
    gw_say(out, "Try: ", gw_slowdown_advice(a, lead), "\n");
    gw_say_missing_lines(out, &lead->cause.where);
}

/* Whether the verdict has told of the same ranks and the same cause already. A rank that has always
 * had more work may also lose its core for a while. */
static bool is_verdicts_cause(const gw_analysis *a, const gw_slowdown *slowdown)
{
    bool same = a->diagnosis.verdict == GW_VERDICT_STRAGGLER && !gw_hangs(a) &&
                slowdown->ranks.count && slowdown->port.port.name == GW_NULL;
    GW_EACH (rank, &slowdown->ranks)
        same = same && a->whole->culprits.is_culprit[*rank];
    const gw_cause *own = &slowdown->cause;
    GW_EACH (cause, &a->diagnosis.culprits.causes)
        if (cause->rank == own->rank)
            same = same && (own->reason == GW_REASON_UNKNOWN || own->reason == cause->reason) &&
                   (own->time <= own->usual || own->resource == cause->resource);
    return same;
}

void gw_say_history(FILE *out, const gw_analysis *a)
{
    const gw_slowdown *slowdown = gw_main_slowdown(a->history);
    const gw_slow_period *phase = &a->history->more_work;
    if (slowdown) {
        const char *text = gw_slowdown_row(a, slowdown)->text;
        if (is_verdicts_cause(a, slowdown))
            fprintf(out, "That is why t%.*s\n", (int)strcspn(text + 1, "\n"), text + 1);
        else
            fprintf(out, "%s\n", text);
        say_others(out, a);
    }
    if (phase->lost)
        fprintf(out,
                "From %s into the run all GPUs have more to do, and a step takes %.2fx as long.\n",
                show_time(a, phase->during.start).text, phase->pace / phase->usual);
}
