/* The report for a terminal: by default the verdict and the tops of the main tables, on two
 * screens. */
#include <inttypes.h>
#include <string.h>

#include "analysis/report/call_paths_text.h"
#include "analysis/report/compare/ledgers.h"
#include "analysis/report/compare/likeness.h"
#include "analysis/report/measurement_text.h"
#include "analysis/report/phrase.h"
#include "analysis/report/text_table.h"
#include "analysis/report/text_views.h"
#include "analysis/statistics.h"
#include "base/units.h"

static const gw_result_id default_sections[] = {
    GW_R_VERDICT, GW_R_LEDGER, GW_R_WARNINGS, GW_R_CHANGES,    GW_R_SLOWDOWN_CHANGES, GW_R_FINDINGS,
    GW_R_HICCUPS, GW_R_RANKS,  GW_R_KERNELS,  GW_R_OPERATIONS, GW_R_COMMUNICATORS,    GW_R_FILES,
    GW_R_METRICS, GW_R_MEMORY, GW_R_SENSORS,  GW_R_MIGRATIONS,
};

static void print_heading(FILE *out, const gw_report *report, const char *text)
{
    fprintf(out, report->colour ? "\033[1m%s\033[0m\n" : "%s\n", text);
}

/* The first line of the text is its headline, which is broken at `width`. */
static void print_sentences(FILE *out, const gw_report *report, const char *text, bool alarming,
                            size_t width)
{
    char *headline = gw_copy_text(text), *rest = headline;
    strsep(&rest, "\n");
    const char *colour = alarming ? "\033[1;31m" : "\033[1m";
    fputs(report->colour ? colour : "", out);
    gw_print_wrapped(out, headline, "", "  ", width);
    fputs(report->colour ? "\033[0m" : "", out);
    gw_print_wrapped(out, rest ? rest : "", "  ", "  ", GW_PAGE_WIDTH);
    free(headline);
}

static void print_verdict(FILE *out, const gw_report *report)
{
    const gw_verdict_result *verdict = gw_result_row(report->results, GW_R_VERDICT, 0);
    bool slowed =
        verdict->kind && strcmp(verdict->kind, gw_verdict_names[GW_VERDICT_SLOWDOWN]) == 0;
    print_sentences(out, report, verdict->text ? verdict->text : "No verdict.",
                    verdict->ranks || slowed, GW_PAGE_WIDTH);
}

/* Its headline stays one line, for scripts that quote it. */
static void print_comparison(FILE *out, const gw_report *report)
{
    const gw_comparison_result *comparison = gw_result_row(report->results, GW_R_COMPARISON, 0);
    print_sentences(out, report, comparison->text ? comparison->text : "No comparison.", false,
                    SIZE_MAX);
}

static void print_summary(FILE *out, const gw_report *report)
{
    const gw_job_result *job = gw_result_row(report->results, GW_R_JOB, 0);
    const gw_efficiency_result *e = gw_result_row(report->results, GW_R_EFFICIENCY, 0);
    if (job->steady_ns == GW_NULL)
        return;
    if (job->steps == GW_NULL)
        fprintf(out, "\nTime        %s with no steps,", gw_show_duration(job->steady_ns).text);
    else
        fprintf(out, "\nTime        %" PRId64 " %s of %s", job->steps,
                job->steps == 1 ? "step" : "steps", gw_show_duration(job->step_ns).text);
    int64_t rest = job->steps == GW_NULL ? 0 : job->steady_ns - job->steps * job->step_ns;
    /* Less is the mean's rounding, and a watched run's mean is not that of the recorded steps. */
    if (job->steps != GW_NULL && rest > job->steps && !(job->recorded_share < 1) &&
        !(job->estimated_share > 0))
        fprintf(out, " and %s without steps,", gw_show_duration(rest).text);
    fprintf(out, " after %s of start-up; imbalance %s\n", gw_show_duration(job->startup_ns).text,
            gw_show_percentage(job->imbalance).text);
    if (job->step_function)
        fprintf(out, "            Steps are counted by a call in %s.\n", job->step_function);
    if (job->step_inner_rounds != GW_NULL)
        fprintf(out,
                "            Each holds about %" PRId64
                " rounds of an inner loop, which may be the program's own steps.\n",
                job->step_inner_rounds);
    fprintf(out, "Efficiency  %s = load balance %s x communication %s x orchestration %s\n",
            gw_show_percentage(e->parallel).text, gw_show_percentage(e->load_balance).text,
            gw_show_percentage(e->communication).text, gw_show_percentage(e->orchestration).text);
}

static void print_object(FILE *out, const gw_report *report, const gw_table *table)
{
    for (size_t i = 0; i < table->layout->column_count; i++) {
        const gw_table_column *column = &table->layout->columns[i];
        char *value = gw_show_cell(report, gw_table_row(table, 0)[i], column, 16);
        size_t length = strlen(column->name) - (strcmp(column->unit, "ns") == 0 ? 3 : 0);
        char *first = gw_format("  %-22.*s%12s  ", (int)length, column->name, value);
        gw_print_wrapped(out, column->help, first, "                                      ",
                         GW_PAGE_WIDTH);
        free(first);
        free(value);
    }
}

static void print_finding(FILE *out, const gw_finding_result *finding)
{
    char *gain = gw_format("%7s  ", isnan(finding->speedup) ? "unknown"
                                                            : gw_show_gain(finding->speedup).text);
    char *text = gw_format("%s\nTry: %s", finding->evidence ? finding->evidence : "",
                           finding->advice ? finding->advice : "");
    gw_print_wrapped(out, text, gain, "         ", GW_PAGE_WIDTH);
    free(text);
    free(gain);
}

static int compare_blame(const void *left, const void *right, void *results)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const gw_rank_result *x = gw_result_row(results, GW_R_RANKS, a);
    const gw_rank_result *y = gw_result_row(results, GW_R_RANKS, b);
    int order = gw_compare(y->blame_ns, x->blame_ns);
    return order ? order : gw_compare(x->rank, y->rank);
}

/* One that rounds to 1% or more. */
static bool is_large_account(const gw_ledger_result *row)
{
    return fmax(row->share, row->steady_share) >= 0.005;
}

static bool is_worth_showing(const gw_report *report, gw_result_id id, const void *row)
{
    const gw_verdict_result *verdict = gw_result_row(report->results, GW_R_VERDICT, 0);
    if (id == GW_R_COMMUNICATORS)
        return ((const gw_communicator_result *)row)->operations != 0;
    if (id == GW_R_CHANGES || id == GW_R_SLOWDOWN_CHANGES)
        return ((const gw_change_result *)row)->before_ns ||
               ((const gw_change_result *)row)->after_ns;
    if (id == GW_R_LEDGER && !report->sections.count)
        return is_large_account(row);
    if (id != GW_R_FINDINGS || report->sections.count)
        return true;
    if (verdict->kind && strcmp(verdict->kind, gw_verdict_names[GW_VERDICT_HANG]) == 0)
        return false;
    /* The verdict may have said it already. */
    const gw_finding_result *finding = row;
    return !finding->kind || !finding->evidence || !verdict->kind || !verdict->text ||
           (strcmp(finding->kind, verdict->kind) != 0 && !strstr(verdict->text, finding->evidence));
}

/* The rows worth showing, in order. Where not all ranks fit, those with the most blame come first.
 */
static size_t choose_rows(const gw_report *report, gw_result_id id, size_t limit, size_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < gw_result_count(report->results, id); row++) {
        if (is_worth_showing(report, id, gw_result_row(report->results, id, row)))
            rows[count++] = row;
    }
    if (id == GW_R_RANKS && count > limit)
        qsort_r(rows, count, sizeof *rows, compare_blame, (void *)report->results);
    return count;
}

static void print_rest(FILE *out, const gw_report *report, gw_result_id id, const size_t *rows,
                       size_t count)
{
    fprintf(out, "  and %zu more", count);
    if (id == GW_R_RANKS) {
        gw_numbers ranks = {0};
        for (size_t i = 0; i < count; i++)
            gw_push(&ranks, ((gw_rank_result *)gw_result_row(report->results, id, rows[i]))->rank);
        gw_sort_numbers(ranks.items, ranks.count);
        char *list = gw_fold_ranks(ranks.items, ranks.count), *shown = gw_short_ranks(list, 24);
        fprintf(out, " with less blame: %s", shown);
        free(shown);
        free(list);
        free(ranks.items);
    }
    fputs(" (--section ", out);
    for (const char *letter = gw_result_layouts[id].name; *letter; letter++)
        fputc(*letter == '_' ? '-' : *letter, out);
    fputs(" --top N)\n", out);
}

static void print_list(FILE *out, const gw_report *report, gw_result_id id, const size_t *rows,
                       size_t count)
{
    const gw_table *table = &report->results->tables[id];
    for (size_t i = 0; i < count && id == GW_R_FINDINGS; i++)
        print_finding(out, gw_result_row(report->results, id, rows[i]));
    for (size_t i = 0; i < count && id == GW_R_WARNINGS; i++)
        if (gw_table_row(table, rows[i])->text)
            gw_print_wrapped(out, gw_table_row(table, rows[i])->text, "  - ", "    ",
                             GW_PAGE_WIDTH);
    if (id != GW_R_FINDINGS && id != GW_R_WARNINGS)
        gw_print_table(out, report, table, gw_text_views[id].columns, rows, count);
    if (gw_text_views[id].more && report->sections.count) {
        fputc('\n', out);
        gw_print_table(out, report, table, gw_text_views[id].more, rows, count);
    }
    if (id == GW_R_STEPS && gw_all_steps(report->results) > (double)table->row_count)
        fputs(
            "  A row has the mean of the steps up to the next. --from and --to show single ones.\n",
            out);
    if (id == GW_R_RUNS)
        gw_print_ledgers(out, report, rows, count);
}

/* Those that differ between ranks are among the warnings. */
static void print_nccl_settings(FILE *out, const gw_report *report)
{
    gw_draft draft;
    gw_draft_open(&draft);
    for (size_t i = 0; i < gw_result_count(report->results, GW_R_SETTINGS); i++) {
        const gw_setting_result *row = gw_result_row(report->results, GW_R_SETTINGS, i);
        if (!row->differs && row->name && row->value && strncmp(row->name, "NCCL_", 5) == 0)
            fprintf(draft.out, "%s=%.60s ", row->name, row->value);
    }
    char *text = gw_draft_close(&draft);
    if (*text)
        text[strlen(text) - 1] = '\0';
    gw_print_wrapped(out, text, "  with ", "       ", GW_PAGE_WIDTH);
    free(text);
}

static void print_section(FILE *out, const gw_report *report, gw_result_id id, bool first)
{
    const gw_table *table = &report->results->tables[id];
    bool named = report->sections.count > 0;
    size_t limit = (size_t)gw_known_or(
        report->top, named ? GW_SECTION_ROWS : (int64_t)gw_text_views[id].default_rows);
    size_t *rows = gw_allocate(table->row_count, sizeof *rows);
    size_t count = choose_rows(report, id, limit, rows);
    if (count > 0 || named) {
        fputs(first ? "" : "\n", out);
        if (id != GW_R_VERDICT && id != GW_R_COMPARISON)
            print_heading(out, report, table->layout->help);
    }
    if (id == GW_R_VERDICT)
        print_verdict(out, report);
    else if (id == GW_R_COMPARISON)
        print_comparison(out, report);
    else if (gw_result_shapes[id] == GW_SHAPE_OBJECT)
        print_object(out, report, table);
    else if (count > 0 && id == GW_R_METRICS)
        gw_print_metrics(out, report->results, limit);
    else if (count > 0 && id == GW_R_CALL_PATHS)
        gw_print_call_paths(out, report->results, limit);
    else if (count > 0 && id == GW_R_STACKS)
        gw_print_stacks(out, report->results, limit);
    else if (count > 0)
        print_list(out, report, id, rows, count < limit ? count : limit);
    else if (named)
        fputs("  none\n", out);
    if (gw_result_shapes[id] != GW_SHAPE_OBJECT && id != GW_R_METRICS && id != GW_R_CALL_PATHS &&
        id != GW_R_STACKS && count > limit)
        print_rest(out, report, id, rows + limit, count - limit);
    if (id == GW_R_COMMUNICATORS && count > 0)
        print_nccl_settings(out, report);
    free(rows);
}

gw_status gw_render_text(FILE *out, const gw_report *report)
{
    bool printed[GW_RESULT_COUNT] = {0};
    GW_EACH (id, &report->sections) {
        if (!printed[*id])
            print_section(out, report, *id, id == report->sections.items);
        printed[*id] = true;
    }
    if (report->sections.count)
        return GW_OK;
    bool compares = gw_result_count(report->results, GW_R_RUNS) > 0;
    if (compares)
        print_section(out, report, GW_R_COMPARISON, true);
    if (gw_report_is_series(report)) {
        print_section(out, report, GW_R_RUNS, false);
        const gw_run_result *first = gw_result_row(report->results, GW_R_RUNS, 0);
        if (isnan(first->efficiency)) /* in a scaling study, everything changes */
            print_section(out, report, GW_R_CHANGES, false);
        return GW_OK;
    }
    for (size_t i = 0; i < GW_COUNT_OF(default_sections); i++) {
        print_section(out, report, default_sections[i], i == 0 && !compares);
        if (default_sections[i] == GW_R_LEDGER)
            print_summary(out, report);
    }
    return GW_OK;
}
