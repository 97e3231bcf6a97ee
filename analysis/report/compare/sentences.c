/* A comparison in words. The first line has the outcome and its chief reason. */
#include <inttypes.h>
#include <string.h>

#include "analysis/policy.h"
#include "analysis/report/compare/compare.h"
#include "analysis/report/phrase.h"
#include "base/units.h"

enum {
    GROWTHS_SAID = 3
};

typedef struct {
    FILE *out;
    const gw_comparison *c;
    const gw_run_result *first, *last;
    gw_reasons reasons;
} speech;

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void say_change(const speech *s)
{
    double ratio = gw_ratio(s->last->time_ns, s->first->time_ns), factor = fmax(ratio, 1 / ratio);
    bool same = !(factor >= gw_policy.worth_listing);
    fputs(s->c->study == GW_STUDY_BASELINE ? "This run" : s->last->name, s->out);
    fputs(same ? " is as quick" : " is ", s->out);
    if (!same)
        gw_say_ratio(s->out, ratio);
    fprintf(s->out, " %s %s", same ? "as" : "than", s->first->name);
    if (s->last->ranks != s->first->ranks)
        fprintf(s->out, ", on %" PRId64 " rank%s instead of %" PRId64, s->last->ranks,
                plural(s->last->ranks), s->first->ranks);
    if (!same)
        gw_say_chief_reason(s->out, &s->reasons);
    fprintf(s->out, ".\n%s takes %s against %s (%s%s).\n",
            s->c->per_step ? "A step" : "The whole run", gw_show_duration(s->last->time_ns).text,
            gw_show_duration(s->first->time_ns).text, ratio >= 1 ? "+" : "",
            gw_show_percentage(ratio - 1).text);
}

static void say_growth(const speech *s)
{
    const gw_change_result *account = gw_largest_change(&s->reasons, "ledger", INT64_MAX);
    int64_t least = gw_scale(s->last->time_ns, gw_policy.worth_listing - 1);
    for (int said = 0;
         account && gw_growth_of(&s->reasons, account) >= least && said < GROWTHS_SAID; said++) {
        fputs(said ? "; " : "What grows as ranks are added: ", s->out);
        gw_say_account(s->out, &s->reasons, account);
        fprintf(s->out, ", by %s of the time",
                gw_show_percentage(gw_ratio(gw_growth_of(&s->reasons, account), s->last->time_ns))
                    .text);
        account = gw_largest_change(&s->reasons, "ledger", gw_growth_of(&s->reasons, account));
        if (!account || gw_growth_of(&s->reasons, account) < least || said + 1 == GROWTHS_SAID)
            fputs(".\n", s->out);
    }
}

static void say_scaling(const speech *s)
{
    bool strong = s->c->study == GW_STUDY_STRONG;
    fprintf(s->out,
            "%s scaling from %" PRId64 " to %" PRId64
            " ranks: a speedup of %.2fx, at %s efficiency.\n",
            strong ? "Strong" : "Weak", s->first->ranks, s->last->ranks, s->last->speedup,
            gw_show_percentage(s->last->efficiency).text);
    say_growth(s);
    if (s->c->guessed)
        fprintf(s->out,
                "%s, because a rank's compute goes from %s to %s. If the problem %s, "
                "give --scaling %s.\n",
                strong ? "The ranks are taken to share one problem"
                       : "The problem is taken to grow with the ranks",
                gw_show_duration(s->first->compute_ns).text,
                gw_show_duration(s->last->compute_ns).text,
                strong ? "grows with them" : "stays the same", strong ? "weak" : "strong");
}

static void say_unlike(const speech *s, size_t run)
{
    const gw_comparison *c = s->c;
    const gw_run_result *row = gw_result_row(c->results, GW_R_RUNS, run);
    fprintf(s->out, "%s cannot be compared with %s",
            c->study == GW_STUDY_BASELINE ? "This run" : row->name, s->first->name);
    if (row->ranks != s->first->ranks)
        fprintf(s->out, " (%" PRId64 " rank%s against %" PRId64 ")", row->ranks, plural(row->ranks),
                s->first->ranks);
    const gw_likeness *likeness = &c->likeness[run];
    fputs(": ", s->out);
    if (c->per_step)
        fprintf(s->out, "%s%s", likeness->why_not, likeness->same_work ? "" : ", and ");
    if (!likeness->same_work)
        fputs(
            likeness->untold
                ? "their operations and kernels are too rare to tell whether they did the same work"
                : "they did not record the same work in all",
            s->out);
    fputs(".\n", s->out);
}

/* Start-ups of one length are taken to hold the same work, so that the rest does too. */
static void say_whole(const speech *s, const char *why)
{
    fprintf(s->out, "Whole runs are compared, with start-up: %s, but %s.", why,
            s->c->same_work ? "--same-work is given" : "they ran the same operations and kernels");
    double startups = gw_ratio(s->first->startup_ns, s->last->startup_ns);
    double rest =
        gw_ratio(s->first->time_ns - s->first->startup_ns, s->last->time_ns - s->last->startup_ns);
    if (fmin(startups, 1 / startups) >= gw_policy.nearly_always && isfinite(rest))
        fprintf(s->out, " Without start-up and the end, the speedup is %.2fx.",
                s->last->speedup * rest / gw_ratio(s->first->time_ns, s->last->time_ns));
    fputc('\n', s->out);
}

char *gw_comparison_text(const gw_comparison *c)
{
    gw_draft draft;
    gw_draft_open(&draft);
    size_t last = gw_last_compared(c);
    speech s = {draft.out,
                c,
                gw_result_row(c->results, GW_R_RUNS, 0),
                gw_result_row(c->results, GW_R_RUNS, last),
                {&c->results->tables[GW_R_CHANGES], .ideal = 1, .sign = 1}};
    if (c->study == GW_STUDY_STRONG)
        s.reasons.ideal = gw_ratio(s.first->ranks, s.last->ranks);
    if (!gw_is_scaling(c) && s.last->time_ns < s.first->time_ns)
        s.reasons.sign = -1;
    /* Only a rank that its run's verdict names: among balanced ranks, the latest is so by chance.
     */
    const gw_verdict_result *verdict =
        gw_result_row(c->runs[s.reasons.sign > 0 ? last : 0].results, GW_R_VERDICT, 0);
    s.reasons.culprits = isnan(verdict->speedup_if_removed) ? NULL : verdict->ranks;
    if (last > 0)
        (gw_is_scaling(c) ? say_scaling : say_change)(&s);
    bool all_compare = true;
    const char *why_whole = NULL;
    for (size_t run = 1; run < c->count; run++) {
        const gw_run_result *row = gw_result_row(c->results, GW_R_RUNS, run);
        if (!gw_run_compares(c, run))
            say_unlike(&s, run);
        else if (row->verdict && !strcmp(row->verdict, gw_verdict_names[GW_VERDICT_HANG]))
            fprintf(s.out, "Only the steps before the hang of %s count.\n", row->name);
        all_compare &= gw_run_compares(c, run);
        why_whole = why_whole || c->per_step ? why_whole : c->likeness[run].why_not;
    }
    if (why_whole)
        say_whole(&s, why_whole);
    if (!all_compare)
        fprintf(s.out, "Try: Name their step with --step-at%s.\n",
                c->same_work ? "; --same-work counts only for runs that were recorded whole"
                             : ", or give --same-work if they had the same input");
    char *text = gw_draft_close(&draft);
    text[strlen(text) - 1] = '\0';
    return text;
}
