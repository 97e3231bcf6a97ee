#include "analysis/report/conditions.h"

#include <stdio.h>
#include <string.h>

#include "analysis/statistics.h"
#include "base/log.h"
#include "base/units.h"

typedef enum {
    VERDICT,
    IMBALANCE,
    SPEEDUP,
    WAIT,
    EFFICIENCY,
    STEP,
    SLOWDOWN,
    SCALING,
    WARNINGS,
    INCOMPLETE
} figure;
typedef enum {
    WORD,
    SHARE,
    RATIO,
    TIME,
    COUNT
} measure;

static const struct {
    const char *name;
    measure measure;
} figures[] = {
    [VERDICT] = {"verdict", WORD},        [IMBALANCE] = {"imbalance", SHARE},
    [SPEEDUP] = {"speedup", RATIO},       [WAIT] = {"wait", SHARE},
    [EFFICIENCY] = {"efficiency", SHARE}, [STEP] = {"step", TIME},
    [SLOWDOWN] = {"slowdown", SHARE},     [WARNINGS] = {"warnings", COUNT},
    [INCOMPLETE] = {"incomplete", COUNT}, [SCALING] = {"scaling", SHARE},
};

static gw_status parse_verdict(const char *text, gw_condition *condition)
{
    condition->word = text;
    if (condition->if_less != condition->if_greater)
        return gw_fail_usage("a verdict is compared with = or !=");
    for (size_t i = 0; i < GW_COUNT_OF(gw_verdict_names); i++)
        if (strcmp(text, gw_verdict_names[i]) == 0)
            return GW_OK;
    return gw_fail_usage("the verdicts are unknown, hang, straggler, rotating, host, transfer, "
                         "io, structural and balanced");
}

/* "1.1" or "1.1x"; "10%" is the same gain. */
static gw_status parse_ratio(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (strcmp(end, "%") == 0)
        *value = 1 + *value / 100;
    bool sound = end > text && isfinite(*value) && (!*end || (strchr("x%", *end) && !end[1]));
    return sound ? GW_OK : gw_fail_usage("'%s' is not a speedup such as 1.1x or 10%%", text);
}

static gw_status parse_value(const char *text, gw_condition *condition)
{
    measure kind = figures[condition->figure].measure;
    if (kind == WORD)
        return parse_verdict(text, condition);
    if (kind == SHARE)
        return gw_parse_percentage(text, &condition->value);
    if (kind == RATIO)
        return parse_ratio(text, &condition->value);
    int64_t whole = 0;
    gw_status status =
        kind == TIME ? gw_parse_duration(text, &whole) : gw_parse_count(text, 0, INT32_MAX, &whole);
    condition->value = (double)whole;
    return status;
}

static gw_status check_figure(figure which, gw_condition_subject subject)
{
    if (subject == GW_OF_A_FOLLOWED_JOB &&
        (which == SCALING || which == WARNINGS || which == INCOMPLETE))
        return gw_fail_usage("this figure is of a whole run, and does not go with --follow");
    if (subject == GW_OF_A_RUN && (which == SLOWDOWN || which == SCALING))
        return gw_fail_usage("this figure needs --baseline or --compare");
    return GW_OK;
}

static gw_status parse(const char *text, gw_condition_subject subject, gw_condition *condition)
{
    static const char *const relations[] = {"<=", ">=", "==", "!=", "<", ">", "="};
    text += strspn(text, " ");
    size_t length = strcspn(text, " <>=!");
    while (condition->figure < GW_COUNT_OF(figures) &&
           (strlen(figures[condition->figure].name) != length ||
            strncmp(figures[condition->figure].name, text, length) != 0))
        condition->figure++;
    if (condition->figure == GW_COUNT_OF(figures))
        return gw_fail_usage("the figures are " GW_CONDITION_FIGURES);
    if (check_figure((figure)condition->figure, subject) != GW_OK)
        return GW_USAGE;

    text += length + strspn(text + length, " ");
    for (size_t i = 0; i < GW_COUNT_OF(relations); i++) {
        const char *relation = relations[i];
        if (strncmp(text, relation, strlen(relation)) != 0)
            continue;
        condition->if_less = strchr("<!", *relation);
        condition->if_greater = strchr(">!", *relation);
        condition->if_equal = *relation != '!' && strchr(relation, '=');
        text += strlen(relation);
        text += strspn(text, " ");
        if (subject == GW_OF_A_FOLLOWED_JOB &&
            strcmp(text, gw_verdict_names[GW_VERDICT_SLOWDOWN]) == 0)
            return gw_fail_usage("with --follow, write 'slowdown>20%%' or the like");
        return parse_value(text, condition);
    }
    return gw_fail_usage(
        "write a figure, one of < <= > >= = !=, and a value; quote it for the shell");
}

gw_status gw_condition_parse(const char *text, gw_condition_subject subject,
                             gw_condition *condition)
{
    *condition = (gw_condition){.text = text};
    return parse(text, subject, condition) == GW_OK
               ? GW_OK
               : gw_fail_usage("--fail-if '%s': %s", text, gw_error_message());
}

static double scaling_of(const gw_results *results)
{
    size_t count = gw_result_count(results, GW_R_RUNS);
    return count ? ((gw_run_result *)gw_result_row(results, GW_R_RUNS, count - 1))->efficiency
                 : NAN;
}

static double value_of(figure which, const gw_results *results)
{
    const gw_job_result *job = gw_result_row(results, GW_R_JOB, 0);
    const gw_waiting_result *waiting = gw_result_row(results, GW_R_WAITING, 0);
    const gw_efficiency_result *efficiency = gw_result_row(results, GW_R_EFFICIENCY, 0);
    const gw_verdict_result *verdict = gw_result_row(results, GW_R_VERDICT, 0);
    const gw_comparison_result *comparison = gw_result_row(results, GW_R_COMPARISON, 0);
    const double values[] = {
        [IMBALANCE] = job->imbalance,
        [SPEEDUP] = verdict->speedup,
        [WAIT] = waiting->steady_share,
        [EFFICIENCY] = efficiency->parallel,
        [STEP] = gw_ratio(job->step_ns, 1),
        [SLOWDOWN] = comparison->slowdown,
        [SCALING] = scaling_of(results),
        [WARNINGS] = (double)gw_result_count(results, GW_R_WARNINGS),
        [INCOMPLETE] = gw_ratio(job->incomplete, 1),
    };
    return values[which];
}

static gw_shown show(double value, measure kind)
{
    gw_shown shown;
    if (kind == SHARE)
        return gw_show_percentage(value);
    if (kind == TIME)
        return gw_show_duration(llround(value));
    snprintf(shown.text, sizeof shown.text, kind == RATIO ? "%.3fx" : "%.0f", value);
    return shown;
}

bool gw_condition_is_of_pace(const gw_condition *condition)
{
    return condition->figure == STEP || condition->figure == SLOWDOWN;
}

static const char *kind_of(const gw_results *results)
{
    return ((gw_verdict_result *)gw_result_row(results, GW_R_VERDICT, 0))->kind;
}

bool gw_condition_test(const gw_condition *c, const gw_results *results, bool *holds)
{
    const char *kind = kind_of(results);
    double value = value_of((figure)c->figure, results);
    if (c->word ? !kind : !isfinite(value))
        return false;
    int order = c->word ? strcmp(kind, c->word) : (value > c->value) - (value < c->value);
    *holds = order < 0 ? c->if_less : order > 0 ? c->if_greater : c->if_equal;
    return true;
}

gw_status gw_condition_check(const gw_condition *c, const gw_results *results, bool *holds)
{
    if (!gw_condition_test(c, results, holds))
        return gw_fail("--fail-if '%s': this run's %s is not known; the %s says why", c->text,
                       figures[c->figure].name,
                       c->figure == SLOWDOWN || c->figure == SCALING ? "comparison" : "verdict");
    if (*holds)
        gw_log("--fail-if '%s' holds: it is %s", c->text,
               c->word
                   ? kind_of(results)
                   : show(value_of((figure)c->figure, results), figures[c->figure].measure).text);
    return GW_OK;
}
