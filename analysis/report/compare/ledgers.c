#include "analysis/report/compare/ledgers.h"

#include <string.h>

#include "analysis/report/phrase.h"
#include "analysis/report/text_table.h"

enum {
    MOST_ACCOUNTS = 7,
    LABEL_WIDTH = 24,
    BAR_WIDTH = GW_PAGE_WIDTH - LABEL_WIDTH - 4
};

#define AT(account) GW_COLUMN(gw_run_result, account##_ns)

/* A part of a bar sums the columns from `first` to `last`. */
static const struct {
    size_t first, last;
    char letter;
    const char *meaning;
} parts[] = {
    {AT(compute), AT(compute), '#', "compute"},
    {AT(copies), AT(copies), 'c', "copies"},
    {AT(transfer), AT(transfer), 't', "transfer"},
    {AT(file_io), AT(file_io), 'f', "file I/O"},
    {AT(late_peer), AT(late_peer), 'w', "wait for late ranks"},
    {AT(structural), AT(structural), 's', "structural wait"},
    {AT(host_work), AT(host_no_core), 'h', "host"},
    {AT(queued), AT(queued), 'g', "gaps"},
    {AT(not_understood), AT(not_understood), '?', "not understood"},
    {AT(startup), AT(not_recorded), '.', "start-up and end"},
};

/* Perfect scaling then gives bars of one length. */
static double weight_of(const gw_run_result *row, bool strong)
{
    return strong ? (double)row->ranks : 1;
}

static void print_bar(FILE *out, const gw_cell *cells, double scale, bool *used)
{
    double sum = 0;
    for (size_t i = 0, drawn = 0; i < GW_COUNT_OF(parts); i++) {
        for (size_t column = parts[i].first; column <= parts[i].last; column++)
            sum += scale * (double)gw_known_or(cells[column].integer, 0);
        for (; (double)drawn + 0.5 < fmin(sum, BAR_WIDTH); drawn++, used[i] = true)
            fputc(parts[i].letter, out);
    }
    fputc('\n', out);
}

/* The accounts with the largest share of any run, since all would leave no room for the names. */
static void print_table(FILE *out, const gw_report *report, const size_t *rows, size_t count)
{
    const gw_table *table = &report->results->tables[GW_R_RUNS];
    double shares[AT(not_recorded) + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const gw_cell *cells = gw_table_row(table, rows[i]);
        for (size_t column = AT(compute); column <= AT(not_recorded); column++)
            shares[column] =
                fmax(shares[column], gw_ratio(cells[column].integer, cells[AT(time)].integer));
    }
    char *columns = gw_copy_text("name=run");
    for (size_t column = AT(compute); column <= AT(not_recorded); column++) {
        int larger = 0;
        for (size_t other = AT(compute); other <= AT(not_recorded); other++)
            larger += shares[other] > shares[column];
        const char *name = table->layout->columns[column].name;
        char *entry = gw_format("%s=%.*s", name, (int)(strlen(name) - strlen("_ns")), name);
        gw_result_append(&columns, ",",
                         shares[column] > 0 && larger < MOST_ACCOUNTS ? entry : NULL);
        free(entry);
    }
    fputc('\n', out);
    gw_print_table(out, report, table, columns, rows, count);
    free(columns);
}

void gw_print_ledgers(FILE *out, const gw_report *report, const size_t *rows, size_t count)
{
    const gw_results *results = report->results;
    const gw_comparison_result *comparison = gw_result_row(results, GW_R_COMPARISON, 0);
    if (!comparison->basis)
        return;
    print_table(out, report, rows, count);
    bool strong = strcmp(comparison->kind, "strong") == 0, used[GW_COUNT_OF(parts)] = {false};
    double longest = 0;
    int64_t width = 0;
    for (size_t i = 0; i < count; i++) {
        const gw_run_result *row = gw_result_row(results, GW_R_RUNS, rows[i]);
        longest = fmax(longest, weight_of(row, strong) * gw_ratio(row->time_ns, 1));
        width = gw_max(width, gw_min(LABEL_WIDTH, (int64_t)gw_text_width(row->name)));
    }
    fprintf(out, "\n  %s%s\n",
            strcmp(comparison->basis, "step") == 0 ? "A step's time" : "The run's time",
            strong ? " on all ranks together, which perfect scaling keeps the same" : "");
    for (size_t i = 0; i < count; i++) {
        const gw_run_result *row = gw_result_row(results, GW_R_RUNS, rows[i]);
        if (row->time_ns == GW_NULL)
            continue;
        char *label = gw_short_name(row->name, LABEL_WIDTH);
        fprintf(out, "  %s%*s", label, (int)(width - (int64_t)gw_text_width(label)) + 2, "");
        print_bar(out, (const gw_cell *)row, weight_of(row, strong) * BAR_WIDTH / longest, used);
        free(label);
    }
    char *legend = NULL;
    for (size_t i = 0; i < GW_COUNT_OF(parts); i++) {
        char *entry = gw_format("%c %s", parts[i].letter, parts[i].meaning);
        gw_result_append(&legend, ", ", used[i] ? entry : NULL);
        free(entry);
    }
    gw_print_wrapped(out, legend ? legend : "", "  ", "  ", GW_PAGE_WIDTH);
    free(legend);
}
