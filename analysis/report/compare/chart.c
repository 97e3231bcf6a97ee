#include "analysis/report/compare/chart.h"

#include <string.h>

#include "analysis/report/phrase.h"

enum {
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

void gw_print_runs_chart(FILE *out, const gw_results *results)
{
    const gw_comparison_result *comparison = gw_result_row(results, GW_R_COMPARISON, 0);
    if (!comparison->basis)
        return;
    bool strong = strcmp(comparison->kind, "strong") == 0, used[GW_COUNT_OF(parts)] = {false};
    double longest = 0;
    int64_t width = 0;
    for (size_t i = 0; i < gw_result_count(results, GW_R_RUNS); i++) {
        const gw_run_result *row = gw_result_row(results, GW_R_RUNS, i);
        longest = fmax(longest, weight_of(row, strong) * gw_ratio(row->time_ns, 1));
        width = gw_max(width, gw_min(LABEL_WIDTH, (int64_t)gw_text_width(row->name)));
    }
    fprintf(out, "\n  %s%s\n",
            strcmp(comparison->basis, "step") == 0 ? "A step's time" : "The run's time",
            strong ? " on all ranks together, which perfect scaling keeps the same" : "");
    for (size_t i = 0; i < gw_result_count(results, GW_R_RUNS); i++) {
        const gw_run_result *row = gw_result_row(results, GW_R_RUNS, i);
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
