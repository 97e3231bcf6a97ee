/* A comparison in words. The first line has the outcome and its chief reason. */
#include <inttypes.h>
#include <string.h>

#include "analysis/policy.h"
#include "analysis/report/compare/compare.h"
#include "analysis/report/phrase.h"
#include "base/units.h"

enum {
    NAME_WIDTH = 40,
    GROWTHS_SAID = 3
};

/* Each account as what there is more or less of, and the kind of change that details it. */
static const struct {
    const char *account, *words, *detail;
} accounts[] = {
    {"compute", "compute", "kernel"},
    {"copies", "time in copies", NULL},
    {"transfer", "time in transfers", "transfer"},
    {"file_io", "time in MPI's file I/O", NULL},
    {"late_peer", "wait for late ranks", "excess"},
    {"structural", "wait that the program's structure needs", "wait"},
    {"host_work", "idle time while the host does other work", NULL},
    {"host_launch", "idle time between launches", NULL},
    {"host_sync", "idle time after synchronising", NULL},
    {"host_no_core", "time without a core", NULL},
    {"queued", "time between queued kernels", NULL},
    {"not_understood", "time that is not understood", NULL},
    {"startup", "time in start-up and the end", NULL},
    {"not_recorded", "time that was not recorded", NULL},
};

typedef struct {
    FILE *out;
    const gw_comparison *c;
    const gw_run_result *first, *last;
    const gw_results *of_first, *of_last;
    double ideal; /* the last run's time over the first's, if nothing were lost or gained */
    int sign;     /* of the change from that */
} speech;

/* How far it has gone from the ideal, in the direction of the whole. */
static int64_t growth_of(const speech *s, const gw_change_result *change)
{
    return s->sign * (change->after_ns - gw_scale(change->before_ns, s->ideal));
}

/* Of one kind, the change with the most growth below `limit`; NULL if none has grown. */
static const gw_change_result *largest(const speech *s, const char *kind, int64_t limit)
{
    const gw_change_result *best = NULL;
    for (size_t i = 0; i < gw_result_count(s->c->results, GW_R_CHANGES); i++) {
        const gw_change_result *change = gw_result_row(s->c->results, GW_R_CHANGES, i);
        int64_t growth = growth_of(s, change);
        if (!strcmp(change->kind, kind) && growth < limit &&
            growth > (best ? growth_of(s, best) : 0))
            best = change;
    }
    return best;
}

/* Only a rank that its run's verdict names: among balanced ranks, the latest is so by chance. */
static void say_culprits(const speech *s)
{
    const gw_verdict_result *verdict =
        gw_result_row(s->sign > 0 ? s->of_last : s->of_first, GW_R_VERDICT, 0);
    if (!verdict->ranks || isnan(verdict->speedup_if_removed))
        return;
    char *ranks = gw_short_ranks(verdict->ranks, 24);
    fprintf(s->out, " (rank%s %s)", strpbrk(ranks, ",-") ? "s" : "", ranks);
    free(ranks);
}

static void say_account(const speech *s, const gw_change_result *account)
{
    size_t i = 0;
    while (i < GW_COUNT_OF(accounts) && strcmp(accounts[i].account, account->name) != 0)
        i++;
    fputs(i < GW_COUNT_OF(accounts) ? accounts[i].words : account->name, s->out);
    const char *kind = i < GW_COUNT_OF(accounts) ? accounts[i].detail : NULL;
    const gw_change_result *detail = kind ? largest(s, kind, INT64_MAX) : NULL;
    if (kind && !strcmp(kind, "excess")) {
        say_culprits(s);
    } else if (detail && 2 * growth_of(s, detail) >= growth_of(s, account)) {
        char *name = gw_short_name(detail->name, NAME_WIDTH);
        fprintf(s->out, " (%s)", name);
        free(name);
    }
}

/* A late rank's own excess lies in another account, and with two ranks is as large as the wait for
 * it. The wait then leads, since it names the rank. */
static const gw_change_result *chief_account(const speech *s)
{
    const gw_change_result *chief = largest(s, "ledger", INT64_MAX);
    const gw_change_result *next = chief ? largest(s, "ledger", growth_of(s, chief)) : NULL;
    return next && !strcmp(next->name, "late_peer") &&
                   gw_ratio(growth_of(s, next), growth_of(s, chief)) >= gw_policy.mostly
               ? next
               : chief;
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void say_change(const speech *s)
{
    double ratio = gw_ratio(s->last->time_ns, s->first->time_ns), factor = fmax(ratio, 1 / ratio);
    bool same = !(factor >= gw_policy.worth_listing);
    fputs(s->c->study == GW_STUDY_BASELINE ? "This run" : s->last->name, s->out);
    if (same)
        fprintf(s->out, " is as quick as %s", s->first->name);
    else if (ratio > 1 && ratio < 2)
        fprintf(s->out, " is %s slower than %s", gw_show_percentage(ratio - 1).text,
                s->first->name);
    else
        fprintf(s->out, " is %.2fx %s than %s", factor, ratio > 1 ? "slower" : "quicker",
                s->first->name);
    if (s->last->ranks != s->first->ranks)
        fprintf(s->out, ", on %" PRId64 " rank%s instead of %" PRId64, s->last->ranks,
                plural(s->last->ranks), s->first->ranks);
    const gw_change_result *chief = same ? NULL : chief_account(s);
    if (chief) {
        fprintf(s->out, ", chiefly from %s ", s->sign > 0 ? "more" : "less");
        say_account(s, chief);
    }
    fprintf(s->out, ".\n%s takes %s against %s (%s%s).\n",
            s->c->per_step ? "A step" : "The whole run", gw_show_duration(s->last->time_ns).text,
            gw_show_duration(s->first->time_ns).text, ratio >= 1 ? "+" : "",
            gw_show_percentage(ratio - 1).text);
}

static void say_growth(const speech *s)
{
    const gw_change_result *account = largest(s, "ledger", INT64_MAX);
    int64_t least = gw_scale(s->last->time_ns, gw_policy.worth_listing - 1);
    for (int said = 0; account && growth_of(s, account) >= least && said < GROWTHS_SAID; said++) {
        fputs(said ? "; " : "What grows as ranks are added: ", s->out);
        say_account(s, account);
        fprintf(s->out, ", by %s of the time",
                gw_show_percentage(gw_ratio(growth_of(s, account), s->last->time_ns)).text);
        account = largest(s, "ledger", growth_of(s, account));
        if (!account || growth_of(s, account) < least || said + 1 == GROWTHS_SAID)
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
                c->runs->results,
                c->runs[last].results,
                1,
                1};
    if (c->study == GW_STUDY_STRONG)
        s.ideal = gw_ratio(s.first->ranks, s.last->ranks);
    if (!gw_is_scaling(c) && s.last->time_ns < s.first->time_ns)
        s.sign = -1;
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
